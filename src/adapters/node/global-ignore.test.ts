import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, symlinkSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { runGit, TestRepo, tempFolder, writeFiles } from '../../../e2e/support/git';
import { globalIgnoreRules } from './global-ignore';

const NAMES = ['a', 'b', 'default', 'odd #name'];
const names = (file) => `[core]\n\texcludesFile = ${file}\n`;
const includeIf = (condition) => `${names('~/a')}[includeIf "${condition}"]\n\tpath = b.config\n`;

/** Each ignore file in the home folder ignores the file of its own name, so git's listing shows which one it has read. */
async function check({ files = {}, local = '', env = {}, prepare = ({ top }) => top }) {
  const home = tempFolder('my (home)');
  const fill = (text) => text.replaceAll('$HOME', home);
  const checkout = join(home, 'work/App');
  mkdirSync(checkout, { recursive: true });
  runGit(checkout, ['init', '-q', '-b', 'topic/one']);
  appendFileSync(join(checkout, '.git/config'), fill(local));
  writeFiles(home, {
    ...Object.fromEntries(NAMES.map((name) => [name, `${name}\n`])),
    '.config/git/ignore': 'default\n',
    'b.config': names('~/b'),
    ...Object.fromEntries(Object.entries(files).map(([path, text]) => [path, fill(text)])),
  });
  const top = prepare({ top: checkout, home });
  writeFiles(top, Object.fromEntries(NAMES.map((name) => [name, ''])));
  const variables = Object.entries({ HOME: '$HOME', GIT_CONFIG_SYSTEM: '$HOME/system', ...env });
  const own = { PATH: process.env.PATH, ...Object.fromEntries(variables.map(([name, text]) => [name, fill(text)])) };
  const args = ['ls-files', '--others', '--ignored', '--exclude-standard'];
  const byGit = execFileSync('git', args, { cwd: top, env: own, encoding: 'utf8' });
  const { rules, scope } = await globalIgnoreRules(top, own);
  expect(rules).toBe(byGit);
  return `${rules.trim() || 'nothing'} by ${scope}`;
}

const global = (text) => ({ files: { '.gitconfig': text } });
const remote = (url) => `[remote "origin"]\nurl = ${url}\n`;
const counted = (name, value) => ({ GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: name, GIT_CONFIG_VALUE_0: value });

function worktree({ top, home }) {
  runGit(top, ['commit', '-qm', 'first', '--allow-empty']);
  runGit(top, ['worktree', 'add', '-q', '../../tree']);
  return join(home, 'tree');
}

test.each([
  ['no setting', {}, 'default by user'],
  ['XDG_CONFIG_HOME', { env: { XDG_CONFIG_HOME: '$HOME/x' }, files: { 'x/git/ignore': 'a\n' } }, 'a by user'],
  ['the system’s config', { files: { system: names('~/a') } }, 'a by user'],
  ['GIT_CONFIG_NOSYSTEM', { files: { system: names('~/a') }, env: { GIT_CONFIG_NOSYSTEM: 'yes' } }, 'default by user'],
  ['XDG over the system', { files: { system: names('~/a'), '.config/git/config': names('~/b') } }, 'b by user'],
  ['global over XDG', { files: { '.gitconfig': names('~/a'), '.config/git/config': names('~/b') } }, 'a by user'],
  ['GIT_CONFIG_GLOBAL', { ...global(names('~/a')), env: { GIT_CONFIG_GLOBAL: '$HOME/b.config' } }, 'b by user'],
  ['an empty GIT_CONFIG_GLOBAL', { ...global(names('~/a')), env: { GIT_CONFIG_GLOBAL: '' } }, 'default by user'],
  ['local over global', { ...global(names('~/a')), local: names('$HOME/b') }, 'b by repo'],
  ['a relative path', { local: names('../../b') }, 'b by repo'],
  ['a tilde in the repo’s config', { local: names('~/b') }, 'b by user'],
  ['an empty value', { local: names('') }, 'nothing by repo'],
  ['a missing file', global(names('~/missing')), 'nothing by user'],
  ['GIT_CONFIG_COUNT', { local: names('$HOME/a'), env: counted('Core.ExcludesFile', '~/b') }, 'b by user'],
  ['an include by variable', { env: counted('include.path', '$HOME/b.config') }, 'b by user'],
  ['git -c', { env: { GIT_CONFIG_PARAMETERS: "'x.y'='it'\\''s' 'core.excludesFile'='~/b'" } }, 'b by user'],
  ['git -c in its older form', { env: { GIT_CONFIG_PARAMETERS: "'core.excludesfile=~/a'" } }, 'a by user'],
  ['one line, with a comment', global('[CORE] EXCLUDESFILE=~/a ; excludesFile = ~/b'), 'a by user'],
  ['quotes, a BOM and CRLF', global('\ufeff[core]\r\nexcludesFile = ~/"odd #"name  \r\n'), 'odd #name by user'],
  ['a continued line', global('[core]\nexcludesFile = \\\n  ~/\\\na'), 'a by user'],
  ['a value that looks like a setting', global('[core]\npager = x \\\nexcludesFile = ~/a'), 'default by user'],
  ['a subsection', global('[core "x"]\nexcludesFile = ~/a'), 'default by user'],
  ['an include after', global(`${names('~/a')}[include]\npath = b.config`), 'b by user'],
  ['an include before', global(`[include]\npath = b.config\npath = missing\n${names('~/a')}`), 'a by user'],
  ['the repo’s include', { local: '[include]\npath = ../../c', files: { 'work/c': names('$HOME/a') } }, 'a by repo'],
  ['the repo’s include of ~', { local: '[include]\npath = ~/c', files: { c: names('$HOME/a') } }, 'a by user'],
  ['a worktree', { local: names('$HOME/a'), prepare: worktree }, 'a by repo'],
  ['a worktree’s gitdir', { ...global(includeIf('gitdir:~/work/')), prepare: worktree }, 'b by user'],
  ['a worktree’s branch', { ...global(includeIf('onbranch:tree')), prepare: worktree }, 'b by user'],
])('the global ignore file is git’s: %s', async (_, setUp, expected) => {
  expect(await check(setUp)).toBe(expected);
});

test.each([
  ['gitdir:~/work/', true],
  ['gitdir:~/', true],
  ['gitdir:$HOME/work/App/.git', true],
  ['gitdir:./work/', true],
  ['gitdir:App/', true],
  ['gitdir:w?rk/[A-C]pp/**', true],
  ['gitdir:work/[!x]pp/', true],
  ['gitdir/i:~/WORK/app/', true],
  ['gitdir:~/work/app/', false],
  ['gitdir:~/work', false],
  ['gitdir:~/*/.git', false],
  ['gitdir:~/work/App/.git/', false],
  ['gitdir:{work,play}/', false],
  ['onbranch:topic/', true],
  ['onbranch:topic/o*', true],
  ['onbranch:*', false],
  ['onbranch:topic/one/', false],
  ['hasconfig:remote.*.url:https://example.test/**', true],
  ['hasconfig:remote.*.url:git@example.test:*/**', true],
  ['hasconfig:remote.*.url:**/org/*', true],
  ['hasconfig:remote.*.url:https://example.test/*', false],
  ['hasconfig:remote.*.url:https://example.test/', false],
  ['unknown:x', false],
])('includeIf "%s" holds as it does for git', async (condition, holds) => {
  const local = remote('https://example.test/org/app') + remote('git@example.test:team/app.git');
  expect(await check({ ...global(includeIf(condition)), local })).toBe(holds ? 'b by user' : 'a by user');
});

test('a worktree’s own config counts only where the extension is on', async () => {
  const prepare = (folders) => {
    const top = worktree(folders);
    writeFiles(folders.top, { '.git/worktrees/tree/config.worktree': names(join(folders.home, 'b')) });
    return top;
  };
  expect(await check({ prepare })).toBe('default by user');
  expect(await check({ prepare, local: '[extensions]\nworktreeConfig\n' })).toBe('b by repo');
});

test('a home folder that is a link, and another user’s home folder, are followed', async () => {
  const prepare = ({ top, home }) => {
    symlinkSync(home, join(home, 'link'));
    return top;
  };
  expect(await check({ ...global(includeIf('gitdir:~/work/')), env: { HOME: '$HOME/link' }, prepare })).toBe(
    'b by user',
  );
  const { username, homedir } = userInfo();
  const byName = ({ top, home }) => {
    writeFiles(home, { '.gitconfig': names(`~${username}/${relative(homedir, home)}/b`) });
    return top;
  };
  expect(await check({ prepare: byName })).toBe('b by user');
});

test('the system’s config is that of the git on PATH, unless that git is the repo’s', async () => {
  const [{ dir }, prefix] = [new TestRepo(), tempFolder()];
  for (const folder of [dir, prefix])
    writeFiles(folder, { 'bin/git': '', 'etc/gitconfig': names('%(prefix)/ignore'), ignore: folder });
  expect((await globalIgnoreRules(dir, { PATH: `bin:${dir}/bin:${prefix}/bin` })).rules).toBe(prefix);
});

test('a config that includes itself or a pipe does not hang, and every file that counts is observed', async () => {
  const [{ dir }, HOME] = [new TestRepo(), tempFolder()];
  execFileSync('mkfifo', [join(dir, '.git/pipe')]);
  appendFileSync(join(dir, '.git/config'), `[include]\npath = pipe\n${'path = config\n'.repeat(20)}`);
  const observed = new Set();
  await globalIgnoreRules(dir, { HOME, GIT_CONFIG_NOSYSTEM: '1' }, (file) => observed.add(file));
  expect([...observed].sort()).toEqual(
    [
      ...['commondir', 'config', 'pipe'].map((name) => join(dir, '.git', name)),
      ...['.gitconfig', '.config/git/config', '.config/git/ignore'].map((name) => join(HOME, name)),
    ].sort(),
  );
});
