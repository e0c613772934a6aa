/** The usual kinds of checkout. Each gives a folder, in which git's own list of files is the oracle. */
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { runGit, TestRepo, tempFolder, writeFiles } from './git';

const named = (...paths) => Object.fromEntries(paths.map((path) => [path, `greeting from ${path}\n`]));
const IGNORED = named('dist/app.js', 'web/dist/app.js', 'web/src/debug.log', 'top-only.txt');

export function project(options = undefined) {
  const repo = new TestRepo(undefined, options);
  repo.write(named('kept.log', 'web/dist/kept.js'));
  repo.git('add', '-A');
  repo.commit({
    '.gitignore': 'dist/\n*.log\n/top-only.txt\n',
    'web/.gitignore': '!keep.log\n',
    ...named('README.md', 'api/main.go', 'api/deep/db.go', 'web/src/app.js', 'web/src/keep.log', 'web/top-only.txt'),
  });
  repo.write(IGNORED);
  return repo;
}

export function derived(source, ...args) {
  const dir = join(tempFolder(), 'copy');
  source.git(...args.map((arg) => arg.replace('$to', dir)));
  writeFiles(dir, IGNORED);
  return dir;
}

const changed = (change) => () => {
  const repo = project();
  change(repo);
  return repo.dir;
};

/** Its own rules differ from those of the checkout around it. */
function library() {
  return new TestRepo({ '.gitignore': '*.tmp\n', ...named('lib.js', 'dist/lib.js', 'notes.log') });
}

function addSubmodule(repo, path) {
  repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', '-f', library().dir, path);
  repo.git('commit', '-qm', 'submodule');
  repo.write(named(`${path}/scratch.tmp`));
}

const sparse =
  (...args) =>
  () => {
    const dir = derived(project(), 'clone', '-q', '.', '$to');
    writeFiles(dir, { web: null });
    runGit(dir, ['checkout', '-q', '.']);
    runGit(dir, ['sparse-checkout', 'set', ...args]);
    return dir;
  };

/** These can be read whole from within the folder, so in a browser too. */
export const SELF_CONTAINED = {
  'a plain clone': () => derived(project(), 'clone', '-q', '.', '$to'),
  'a shallow clone': () => derived(project(), 'clone', '-q', '--no-local', '--depth=1', '.', '$to'),
  'a partial clone': () => derived(project(), 'clone', '-q', '--no-local', '--filter=blob:none', '.', '$to'),
  'index version 4': changed((repo) => repo.git('update-index', '--index-version', '4')),
  'a split index': changed((repo) => repo.git('update-index', '--split-index')),
  'a checkout that ignores letter case': changed((repo) => {
    repo.git('config', 'core.ignoreCase', 'true');
    repo.write(named('Dist/other.js', 'UPPER.LOG'));
  }),
  'a sparse checkout': sparse('api/deep'),
  'a sparse index': sparse('--sparse-index', 'api/deep'),
  'a sparse checkout by patterns': sparse('--no-cone', '*.go', '.gitignore'),
  'a submodule': changed((repo) => addSubmodule(repo, 'vendor/library')),
  'a nested repo': changed((repo) => {
    library().git('clone', '-q', '.', join(repo.dir, 'nested'));
    repo.write(named('nested/scratch.tmp'));
  }),
  'a .git in a tracked folder': changed((repo) => runGit(repo.dir, ['init', '-q', 'web'])),
  'a .git that leads nowhere': changed((repo) =>
    repo.write({ 'copied/.git': 'gitdir: /gone/.git/modules/copied\n', ...named('copied/debug.log') }),
  ),
  'files that a filter stores in another form': () => {
    const repo = project();
    for (const way of ['clean', 'smudge']) repo.git('config', `filter.hide.${way}`, 'tr a-z n-za-m');
    repo.commit({ '.gitattributes': '*.csv filter=hide\n', ...named('data.csv') });
    return repo.dir;
  },
};

export const REACHING_OUTSIDE = {
  'a linked worktree': () => {
    const repo = project();
    appendFileSync(join(repo.dir, '.git/info/exclude'), 'private.txt\n');
    const dir = derived(repo, 'worktree', 'add', '-q', '$to');
    writeFiles(dir, named('private.txt'));
    return dir;
  },
  'a worktree of a bare repo': () => {
    const [bare, dir] = [derived(project(), 'clone', '-q', '--bare', '.', '$to'), join(tempFolder(), 'tree')];
    runGit(bare, ['worktree', 'add', '-q', dir, 'main']);
    return dir;
  },
  alternates: () => derived(project(), 'clone', '-q', '--shared', '.', '$to'),
  'a separate git dir': () => derived(project(), 'clone', '-q', `--separate-git-dir=${tempFolder()}/git`, '.', '$to'),
  'a sub-folder': () => join(project().dir, 'web'),
  'a sub-folder two levels down': () => join(project().dir, 'web/src'),
  'an ignored sub-folder with a tracked file': () => join(project().dir, 'web/dist'),
  'a sub-folder of a worktree': () => join(derived(project(), 'worktree', 'add', '-q', '$to'), 'web'),
  'the folder of a submodule': () => join(SELF_CONTAINED['a submodule'](), 'vendor/library'),
};

/** Tracked files that are on disk and untracked ones that are not ignored, with those of the repos within. */
export function filesByGit(dir) {
  const listed = runGit(dir, ['ls-files', '-z', '-t', '--stage', '--cached', '--others', '--exclude-standard']);
  return listed
    .split('\0')
    .filter((line) => line && !line.startsWith('S'))
    .flatMap((line) => {
      const path = line.replace(/^\? |^.*?\t/, '').replace(/\/$/, '');
      const isRepo = line.endsWith('/') || line.startsWith('H 160000');
      return isRepo ? filesByGit(join(dir, path)).map((inner) => `${path}/${inner}`) : path;
    })
    .sort();
}

export const indexedPaths = (files) =>
  files
    .filter(({ status }) => status === 'indexed')
    .map(({ path }) => path)
    .sort();
