/**
 * Writes the sample: Tidemark's first release at two commits, so that a visitor can watch an index fall behind and catch up.
 * The file is committed, so that a build needs no git history. Run it with `npx tsx scripts/make-sample.ts`.
 */
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import type { SampleBundle } from '../src/adapters/sample/sample-source';
import { SAMPLE_QUESTIONS } from '../src/ui/welcome/sample';

const HEAD = '90763d0';
const COMMITS_BACK = 3;
const IS_SAMPLED = /^(README\.md|(src|workers|scripts|docs|e2e)\/.*\.(tsx?|css|md))$/;

const git = (args: string[], input?: string): Buffer => execFileSync('git', args, { input, maxBuffer: 2 ** 28 });
const lines = (...args: string[]): string[] => git(args).toString().split('\n').filter(Boolean);

function bundle(): SampleBundle {
  // Files that quote a sample question are left out, since they would be its best hit.
  const quoting = lines('grep', '-liF', ...SAMPLE_QUESTIONS.flatMap((question) => ['-e', question]), HEAD);
  const recent = lines('rev-list', '--first-parent', `-${COMMITS_BACK + 1}`, HEAD);
  const versions = [recent[COMMITS_BACK], recent[0]].map((commit) => ({
    commit,
    files: Object.fromEntries(
      lines('ls-tree', '-r', commit)
        .map((line) => [line.slice(53), line.slice(12, 52)])
        .filter(([path]) => IS_SAMPLED.test(path) && !quoting.includes(`${HEAD}:${path}`)),
    ),
  }));
  const commits = lines('log', '--format=%H%x00%P%x00%an%x00%ct%x00%s', HEAD).map((line) => {
    const [id, parents, author, time, subject] = line.split('\0');
    return { id, parents: parents.split(' ').filter(Boolean), author, time: Number(time), subject };
  });

  const ids = [...new Set<string>(versions.flatMap(({ files }) => Object.values(files)))];
  const batch = git(['cat-file', '--batch=%(objectsize)'], ids.join('\n'));
  let at = 0;
  const texts = ids.map((id) => {
    const start = batch.indexOf('\n', at) + 1;
    at = start + Number(batch.toString('utf8', at, start)) + 1;
    return [id, batch.toString('utf8', start, at - 1)];
  });
  return { versions, commits, texts: Object.fromEntries(texts) };
}

writeFileSync('scripts/assets/sample.json.gz', gzipSync(JSON.stringify(bundle()), { level: 9 }));
