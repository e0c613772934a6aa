import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { indexedIn, startEngine } from '../../../e2e/support/engine';
import { runGit, TestRepo, tempFolder, writeFiles } from '../../../e2e/support/git';
import { onGitHub } from '../../../e2e/support/on-github';
import { KEY_LINE, repoWithSecrets, WITH_SECRETS } from '../../../e2e/support/secrets';
import { gitHost } from '../../../e2e/support/servers';

const clientWith = (files = {}, variables = {}) => {
  const home = tempFolder('home');
  writeFiles(home, files);
  return { HOME: home, homedir: home, ...variables };
};
/** Catches up, as the command does before each answer. */
async function catchUp(service, location) {
  const known = (await service.repos()).find(({ path }) => path === location);
  const { id } = known ?? (await service.addLocal({ kind: 'folder', location }));
  if (known) await service.catchUp(id);
  return service.settled(id);
}

test('credential files and private keys are left out, and a key in code is hidden at every revision', async () => {
  const { app, addFolder } = await startEngine();
  const { id } = await addFolder(repoWithSecrets().dir);
  expect(await indexedIn(app, id)).toEqual(['.env.example', 'credentials/store.go', 'sign.py']);
  expect((await app.files(id)).find(({ path }) => path === 'deploy_key').reason).toMatch(/^A private key/);
  const hidden = WITH_SECRETS['sign.py'].replace(KEY_LINE, '*'.repeat(KEY_LINE.length));
  expect([(await app.readFile(id, 'sign.py')).text, await app.textAt(id, 'sign.py', 'HEAD')]).toEqual([hidden, hidden]);
  expect((await app.symbol(id, 'sign_release')).definitions).toMatchObject([{ line: 6 }]);
  for (const path of ['.envrc', 'deploy_key']) {
    const refusal = { code: 'unknown-file', message: expect.stringMatching(/not shown at any revision.*(secret|key)/) };
    await expect(app.textAt(id, path, 'HEAD')).rejects.toMatchObject(refusal);
    await expect(app.blame(id, path, { at: 'HEAD' })).rejects.toMatchObject(refusal);
    expect((await app.history(id, { path })).commits).toHaveLength(1);
  }
  await app.configure(id, { include: ['.envrc', 'deploy_key'] });
  await app.settled(id);
  expect(await app.textAt(id, '.envrc', 'HEAD')).toBe('token=hunter2\n');
  expect(await indexedIn(app, id)).not.toContain('deploy_key');
});

test('what is only noise is not indexed, but has its diff', async () => {
  const source = new TestRepo({ 'a.js': 'a', 'yarn.lock': 'one\n', 'node_modules/b/b.js': 'one\n' });
  source.commit({ 'yarn.lock': 'two\n', 'node_modules/b/b.js': 'two\n', 'node_modules/b/.env': 'two\n' });
  const { app, addFolder } = await startEngine();
  const { files } = await app.compare((await addFolder(source.dir)).id, { against: 'parent' });
  expect(Object.fromEntries(files.map(({ path, additions }) => [path, additions]))).toEqual({
    'yarn.lock': 1,
    'node_modules/b/b.js': 1,
    'node_modules/b/.env': null,
  });
});

test('a file that is left out of one side is not shown as added or removed', async () => {
  const { app, addFolder } = await startEngine();
  const { id } = await addFolder(new TestRepo({ 'a.js': 'a', 'plan.txt': 'takeover' }).dir);
  await app.configure(id, { exclude: ['plan.txt'] });
  await app.settled(id);
  expect(await app.diff(id, 'plan.txt')).toEqual({
    before: '',
    after: '',
    hunks: [],
    whyNoDiff: 'Ignored by “plan.txt” in this repo’s exclude patterns',
  });
});

test('blame follows a file back to a name that is withheld', async () => {
  const source = new TestRepo({ '.env': 'HOST=\nPORT=\nUSER=\n' });
  const first = source.head;
  source.commit({ '.env': null, '.env.example': 'HOST=\nPORT=\nUSER=\nNAME=\n' });
  const { app, addFolder } = await startEngine();
  const ranges = await app.blame((await addFolder(source.dir)).id, '.env.example');
  expect(ranges.map(({ endLine, commit }) => [endLine, commit.id])).toEqual([
    [3, first],
    [4, source.head],
  ]);
});

test('an ignore file that git does not track holds in history and in the folder’s refs', async () => {
  const source = new TestRepo({ 'a.js': 'a', 'prod.tfvars': 'hunter2', 'web/b.js': 'b', 'web/dev.tfvars': 'hunter2' });
  source.git('tag', 'v1');
  source.commit({ 'prod.tfvars': null, 'web/dev.tfvars': null });
  const { service } = await startEngine();
  const web = join(source.dir, 'web');
  const ids = [(await catchUp(service, source.dir)).id, (await catchUp(service, web)).id];
  expect((await service.search('type:diff "hunter2"', { repoId: ids[1] })).commits).toHaveLength(2);
  // No indexed file changes.
  source.write({ '.git/info/exclude': '.cursorignore\n', '.cursorignore': '*.tfvars\n' });
  for (const folder of [source.dir, web]) await catchUp(service, folder);
  expect((await service.search('type:diff "hunter2"')).commits).toEqual([]);
  const refs = [];
  for (const id of ids)
    refs.push(await indexedIn(service, (await service.settled((await service.addRef(id, 'v1')).id)).id));
  expect(refs).toEqual([['a.js', 'web/b.js'], ['b.js']]);
});

test('a secret that was committed, and then untracked and ignored, is not shown', async () => {
  const source = new TestRepo({ 'a.js': 'a', 'local.yml': 'hunter2' });
  source.git('rm', '-q', '--cached', 'local.yml');
  source.commit({ '.gitignore': 'local.yml\n' });
  const { app, addFolder } = await startEngine();
  await expect(app.textAt((await addFolder(source.dir)).id, 'local.yml', 'HEAD~1')).rejects.toThrow(/\.gitignore/);
});

test('through GitHub’s API, a path with dots and a branch’s own ignore file withhold too', async () => {
  const source = new TestRepo({ 'a.js': 'a', 'src/b.js': 'b', 'plan.txt': 'takeover', '.cursorignore': '/plan.txt' });
  source.git('checkout', '-qb', 'side');
  source.commit({ 'src/.rooignore': 'c.js', 'src/c.js': 'takeover' });
  source.git('checkout', '-q', 'main');
  const { app, index } = await onGitHub(source);
  const { id } = await index('team/app');
  for (const path of ['plan.txt', 'src/../plan.txt', './plan.txt', 'src/c.js'])
    await expect(app.textAt(id, path, 'side')).rejects.toMatchObject({ code: 'unknown-file' });
  expect(await app.textAt(id, 'src/.rooignore', 'side')).toBe('c.js');
});

test('naming a sub-folder lifts no exclusion, and a negation lifts nobody else’s', async () => {
  const source = new TestRepo({
    '.cursorignore': 'vault/\n!*.sql\n',
    'vault/a.txt': 'a',
    'hush/b.txt': 'b',
    'web/c.txt': 'c',
    'web/dump.sql': 'd',
    'web/private/e.txt': 'e',
  });
  const { serviceFor } = await startEngine();
  const service = serviceFor(clientWith({}, { CUSTOM_IGNORE_PATTERNS: 'hush/,/web/private' }));
  const filesOf = async (folder) => indexedIn(service, (await catchUp(service, join(source.dir, folder))).id);
  expect([await filesOf('vault'), await filesOf('hush'), await filesOf('web')]).toEqual([
    [],
    [],
    ['c.txt', 'dump.sql'],
  ]);
  await service.configure((await catchUp(service, join(source.dir, 'web'))).id, { excludeAbove: ['*.sql'] });
  expect(await filesOf('web')).toEqual(['c.txt']);
  const { id } = await catchUp(service, source.dir);
  await service.configure(id, { exclude: ['c.txt'], excludeByAgent: ['!c.txt', '*.sql'], include: ['hush/b.txt'] });
  expect(await filesOf('')).toEqual(['.cursorignore']);
});

test('naming a folder lifts no exclusion outside a checkout, in a nested repo or in a remote', async () => {
  const [home, host] = [tempFolder('home'), await gitHost()];
  onTestFinished(host.close);
  writeFiles(home, {
    '.docker/config.json': 'a',
    '.docker/notes.txt': 'b',
    '.config/gh/hosts.yml': 'c',
    'plain/.cursorignore': 'hush/\n/web/*.sql\n',
    'plain/hush/d.txt': 'd',
    'plain/hush/inner/e.txt': 'e',
    'plain/web/f.sql': 'f',
    'plain/web/src/g.sql': 'g',
    'plain/web/src/h.txt': 'h',
  });
  for (const folder of ['plain/hush/inner', 'plain/web']) runGit(join(home, folder), ['init', '-q']);
  const { app, addFolder, index } = await startEngine();
  const filesOf = async (folder) => indexedIn(app, (await addFolder(join(home, folder))).id);
  expect(await filesOf('.docker')).toEqual(['notes.txt']);
  for (const folder of ['.config', '.config/gh', 'plain/hush', 'plain/hush/inner'])
    expect(await filesOf(folder)).toEqual([]);
  expect([await filesOf('plain/web'), await filesOf('plain/web/src')]).toEqual([
    ['src/g.sql', 'src/h.txt'],
    ['g.sql', 'h.txt'],
  ]);

  const url = host.serve(new TestRepo({ '.cursorignore': 'hush/', 'svc/hush/a.txt': 'a', 'node_modules/b/b.js': 'b' }));
  const { id } = await index(url, { root: 'svc/hush' });
  expect(await indexedIn(app, id)).toEqual([]);
  await expect(app.textAt(id, 'svc/hush/a.txt', 'main')).rejects.toThrow(/\.cursorignore/);
  expect(await indexedIn(app, (await index(url, { root: 'node_modules/b' })).id)).toEqual(['node_modules/b/b.js']);
});

test('an ignore file may be a symlink, and a credential file a backup', async () => {
  const [source, host] = [new TestRepo(), await gitHost()];
  onTestFinished(host.close);
  const secrets = ['hush/a.py', '.env~', '.npmrc.bak', 'auth.json', '.m2/settings.xml'];
  source.write({
    'config/ignore': 'hush/\n',
    'locales/auth.json': '{}',
    ...Object.fromEntries(secrets.map((path) => [path, 'a'])),
  });
  symlinkSync('config/ignore', join(source.dir, '.cursorignore'));
  symlinkSync('nowhere', join(source.dir, '.rooignore'));
  source.commit({});
  const { app, addFolder, index } = await startEngine();
  for (const { id } of [await addFolder(source.dir), await index(host.serve(source))])
    expect(await indexedIn(app, id)).toEqual(['config/ignore', 'locales/auth.json']);
});

/** `web/.cursorignore` leads to the list through a linked file and a linked folder. The other links lead in a circle, and out of the repo. */
function repoWithLinks() {
  const source = new TestRepo();
  source.write({ 'config/ignore': 'gone.txt\n', 'web/a.txt': 'a', 'web/gone.txt': 'takeover', 'web/late.txt': 'b' });
  symlinkSync('../.aiignore', join(source.dir, 'web/.cursorignore'));
  symlinkSync('linked/ignore', join(source.dir, '.aiignore'));
  symlinkSync('config', join(source.dir, 'linked'));
  symlinkSync('.rooignore', join(source.dir, '.rooignore'));
  symlinkSync('../config/ignore', join(source.dir, '.tidemarkignore'));
  source.commit({ 'gone.txt': 'not under the link' });
  return source;
}

test('a linked ignore file holds in an archive, and follows the file that it leads to', async () => {
  const [source, host] = [repoWithLinks(), await gitHost()];
  onTestFinished(host.close);
  const { app, index } = await startEngine();
  const wanted = ['config/ignore', 'gone.txt', 'web/a.txt', 'web/late.txt'];
  for (const name of ['a.zip', 'b.tar.gz']) {
    const file = join(tempFolder(), name);
    source.git('archive', '--prefix', `${name[0]}/`, '-o', file, 'HEAD');
    const { id } = await app.addLocal({ kind: 'archive', file: new File([readFileSync(file)], name) });
    expect(await indexedIn(app, (await app.settled(id)).id)).toEqual(wanted);
  }
  const { id } = await index(host.serve(source));
  expect(await indexedIn(app, id)).toEqual(wanted);
  source.commit({ 'config/ignore': 'gone.txt\nlate.txt\n' });
  await app.update(id);
  expect(await indexedIn(app, id)).toEqual(wanted.slice(0, -1));
});

test('a linked ignore file still holds once it has been deleted with the file that it excluded', async () => {
  const source = repoWithLinks();
  source.write({ web: null });
  const local = await startEngine();
  const { id } = await local.addFolder(source.dir);
  expect(JSON.stringify(await local.app.diff(id, 'web/gone.txt', { against: 'HEAD' }))).not.toContain('takeover');
  expect((await local.app.diff(id, 'web/a.txt', { against: 'HEAD' })).before).toBe('a');
  source.commit({});
  await local.app.update(id);
  const remote = await onGitHub(source);
  const onHost = await remote.index('team/app', { token: 'secret' });
  for (const [{ app }, repoId] of [
    [local, id],
    [remote, onHost.id],
  ]) {
    await expect(app.textAt(repoId, 'web/gone.txt', 'main~1')).rejects.toThrow(/web\/\.cursorignore/);
    expect(await app.textAt(repoId, 'web/a.txt', 'main~1')).toBe('a');
  }
});

test('a file that has moved to a withheld path is withheld under its earlier names', async () => {
  const lines = (word) => [1, 2, 3, 4].map((n) => `${word}_${n} = takeover\n`).join('');
  const source = new TestRepo({ 'first.cfg': lines('old'), 'prod.cfg': lines('prod'), 'notes.txt': 'one\n' });
  const first = source.head;
  source.git('branch', 'side');
  source.commit({ 'first.cfg': null, 'second.cfg': `${lines('old')}more\n` });
  source.commit({ 'second.cfg': null, 'hush/third.cfg': `${lines('old')}more\n`, 'notes.txt': null });
  source.commit({ 'prod.cfg': null, '.env': lines('prod'), 'hush/third.cfg': lines('new'), '.cursorignore': 'hush/' });
  const [local, host, onHost] = [await startEngine(), await gitHost(), await onGitHub(source)];
  onTestFinished(host.close);
  const { app } = local;
  for (const { id } of [await local.addFolder(source.dir), await local.index(host.serve(source))]) {
    await expect(app.textAt(id, 'first.cfg', 'side')).rejects.toThrow(/hush\//);
    await expect(app.blame(id, 'prod.cfg', { at: first })).rejects.toThrow(/secret/);
    expect((await app.search('type:diff takeover', { repoId: id })).commits).toEqual([]);
    for (const path of ['first.cfg', 'second.cfg', 'prod.cfg'])
      for (const head of ['main', 'main~1', 'main~2', first])
        expect(JSON.stringify(await app.diff(id, path, { against: 'parent', head }))).not.toContain('takeover');
    expect(await app.textAt(id, 'notes.txt', first)).toBe('one\n');
  }
  const { id } = await onHost.index('team/app');
  await expect(onHost.app.textAt(id, 'prod.cfg', first)).rejects.toThrow(/secret/);
  expect(await onHost.app.textAt(id, 'notes.txt', first)).toBe('one\n');
});

test.each([
  ['is then untracked', [{ 'a.cfg': null, '.env': 'takeover\n' }, { '.env': null }]],
  ['has its old name used again', [{ 'a.cfg': null, '.env': 'takeover\n' }, { 'a.cfg': 'stub\n' }]],
  ['leaves a stub behind', [{ 'a.cfg': 'stub\n', '.env': 'takeover\n' }]],
])('a file that moves to a withheld path and %s stays withheld', async (_, commits) => {
  const source = new TestRepo({ 'a.cfg': 'takeover\n', 'b.txt': 'b' });
  const first = source.head;
  for (const files of commits) source.commit(files);
  const stub = source.commit({ 'a.cfg': 'stub\nmore\n' });
  source.commit({ 'a.cfg': 'last\n' });
  const { app, addFolder } = await startEngine();
  const { id } = await addFolder(source.dir);
  await expect(app.textAt(id, 'a.cfg', first)).rejects.toThrow(/Later renamed to \.env\. May hold a secret/);
  expect((await app.search('type:diff takeover')).commits).toEqual([]);
  expect(await app.textAt(id, 'a.cfg', stub)).toBe('stub\nmore\n');
});

test('each client has its own patterns and global ignore file, and the index stops changing once it covers all', async () => {
  const source = new TestRepo({ 'a.txt': 'a', 'hush/b.txt': 'b', 'tracked.swp': 'c', '.gitignore': '!kept.swp\n' });
  source.write({ 'one.swp': 'd', 'kept.swp': 'e', 'two.bak': 'f' });
  const { serviceFor } = await startEngine();
  const ada = clientWith({
    '.config/git/ignore': '*.swp\n',
    '.context/.env': '\ufeffOPENAI_API_KEY=unused\r\n  \r\nCUSTOM_IGNORE_PATTERNS=hush/, *.tmp\r\n',
  });
  const grace = clientWith({ '.gitconfig': '[core]\nexcludesFile = ~/mine\n', mine: '*.bak\n' });
  const [first, second] = [ada, grace].map(serviceFor);
  const seenBy = async (service) => indexedIn(service, (await catchUp(service, source.dir)).id);
  const ofAda = ['.gitignore', 'a.txt', 'kept.swp', 'tracked.swp', 'two.bak'];
  const ofGrace = ['.gitignore', 'a.txt', 'hush/b.txt', 'kept.swp', 'one.swp', 'tracked.swp'];
  expect(await seenBy(first)).toEqual(ofAda);
  // What its only client leaves out is not even read.
  const [{ id, index }] = await first.repos();
  expect(index.files).toBe(ofAda.length);
  expect(await seenBy(second)).toEqual(ofGrace);
  const builds = await first.builds(id);
  expect([await seenBy(first), await seenBy(second), await first.builds(id)]).toEqual([ofAda, ofGrace, builds]);

  source.git('add', '-f', 'one.swp');
  writeFiles(ada.HOME, { '.config/git/ignore': '*.swp\n*.bak\n' });
  expect(await seenBy(first)).toEqual(['.gitignore', 'a.txt', 'kept.swp', 'one.swp', 'tracked.swp']);
});

test('a client’s patterns can bring a folder under the limit', async () => {
  const { dir } = new TestRepo({ 'a.txt': 'a', 'big/1.txt': '1', 'big/2.txt': '2' });
  const { serviceFor } = await startEngine({ limits: { files: 2, chunks: 100 } });
  expect((await catchUp(serviceFor(clientWith()), dir)).lastBuild.error.code).toBe('too-large');
  const narrow = serviceFor(clientWith({}, { CUSTOM_IGNORE_PATTERNS: 'big/' }));
  const { id } = await catchUp(narrow, dir);
  await narrow.update(id);
  expect(await indexedIn(narrow, id)).toEqual(['a.txt']);
});
