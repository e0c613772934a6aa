import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TestRepo } from '../../../e2e/support/git';
import { GitIndex } from './git-index';

/** In version 4, these paths are far longer together than the index is. */
const DEEP = Array.from({ length: 40 }, (_, i) => `${`${'long'.repeat(40)}/`.repeat(4)}${i}`);
const FILES = ['a', 'a-b/c', 'b/c', 'b/d/e', 'b/d/f', 'b/g', 'b0', 'é/ü x', 'out/h/i', ...DEEP];
const SKIPPED = ['b/d/e', 'b/d/f', 'out/h/i', 'b0'];

test.each(['3', '4'])('an index of version %s has the entries that git lists', (version) => {
  const repo = new TestRepo(Object.fromEntries(FILES.map((path) => [path, path])));
  repo.git('update-index', '--skip-worktree', ...SKIPPED);
  repo.git('update-index', '--index-version', version);
  const index = new GitIndex(readFileSync(join(repo.dir, '.git/index')), 20);
  const listed = repo.git('ls-files', '-sz').split('\0').filter(Boolean);
  expect(FILES.map((path) => `100644 ${index.staged(path)} 0\t${path}`).sort()).toEqual(listed.sort());

  const folders = ['a-b', 'b', 'b/d', 'é', 'out', 'out/h'];
  const paths = [...FILES, ...folders, '', 'c', 'b/e', 'a/a'];
  expect(paths.filter((path) => index.tracks(path))).toEqual([...FILES, ...folders]);
  expect(paths.filter((path) => index.tracksInside(path))).toEqual(folders);
  expect(paths.filter((path) => index.leavesOut(path)).sort()).toEqual([...SKIPPED, 'b/d', 'out', 'out/h'].sort());
});
