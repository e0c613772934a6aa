import { rmSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { runGit, tempFolder } from '../support/git';

/** One repo with a folder for each of these. `every` 10 takes each tenth file, for a smaller repo of the same kind. */
export function joinRepos(gitDirs, every) {
  const dir = tempFolder('joined.git');
  const git = (...args) => runGit(dir, args);
  git('init', '-q', '--bare', '-b', 'main');
  git('config', 'uploadpack.allowFilter', 'true');
  const objects = gitDirs.map((gitDir) => resolve(gitDir, runGit(gitDir, ['rev-parse', '--git-path', 'objects'])));
  const alternates = join(dir, 'objects/info/alternates');
  writeFileSync(alternates, objects.join('\n'));
  const entries = gitDirs.flatMap((gitDir) => {
    const name = basename(resolve(gitDir).replace(/\/(repo|\.git)$/, ''));
    const lines = runGit(gitDir, ['ls-tree', '-rzl', 'HEAD']).split('\0').filter(Boolean);
    // A partial clone lacks some blobs, which then have no size.
    return lines.filter((line) => /^[^\t]* \d+\t/.test(line)).map((line) => line.replace(/ +\d+\t/, `\t${name}/`));
  });
  runGit(dir, ['update-index', '--index-info'], { input: entries.filter((_, i) => i % every === 0).join('\n') });
  git('update-ref', 'HEAD', git('commit-tree', git('write-tree'), '-m', 'Join'));
  // As a host keeps it, so that the clone does not wait for git to look for deltas.
  runGit(dir, ['pack-objects', '-q', '--revs', '--delta-base-offset', 'objects/pack/pack'], { input: 'HEAD\n' });
  rmSync(alternates);
  return { dir };
}

/** Commits one more line in one file. */
export function appendTo(dir, path, line) {
  const git = (args, input) => runGit(dir, args, { input });
  const blob = git(['hash-object', '-w', '--stdin'], `${git(['show', `HEAD:${path}`])}\n${line}\n`);
  git(['update-index', '--cacheinfo', `100644,${blob},${path}`]);
  git(['update-ref', 'HEAD', git(['commit-tree', git(['write-tree']), '-p', 'HEAD', '-m', `Change ${path}`])]);
}
