import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { project, REACHING_OUTSIDE } from './support/checkouts';
import { COMMAND, commandLine } from './support/command';
import { expect, test } from './support/fixtures';
import { runGit, TestRepo, writeFiles } from './support/git';
import { isFetch } from './support/servers';

test('a sub-folder has its repo’s rules, commit and stored work, and paths of its own @quick', async () => {
  const [repo, { run, json }] = [project(), commandLine()];
  const web = join(repo.dir, 'web');
  await run('index', repo.dir, '--no-cards');
  expect(await run('status', web)).toMatchObject({ code: 0, out: expect.stringContaining('Freshness: current') });
  const { hits, freshness } = await json('search', '"greeting"', web);
  expect(hits.map(({ path }) => path).sort()).toEqual(['dist/kept.js', 'src/app.js', 'src/keep.log', 'top-only.txt']);
  expect(freshness).toMatchObject({ state: 'current', indexedCommit: repo.head });
  expect((await json('status', web)).lastBuild.parsedFiles).toBe(0);
});

test('a worktree is counted, and a state that is unknown says why and exits with 2', async () => {
  // Without a watcher, which would catch up with the commit.
  const { run } = commandLine({ TIDEMARK_DAEMON: 'off' });
  const worktree = REACHING_OUTSIDE['a linked worktree']();
  await run('index', worktree, '--no-cards');
  runGit(worktree, ['commit', '-qm', 'nothing', '--allow-empty']);
  expect(await run('status', worktree)).toMatchObject({
    code: 0,
    out: expect.stringMatching(/current \(copy at \w+\).*1 commit behind.*no indexed file differs/),
  });
  const { dir } = new TestRepo({ 'a.txt': 'a' }, { init: ['--object-format=sha256'] });
  await run('index', dir, '--no-cards');
  expect(await run('status', dir)).toMatchObject({
    code: 2,
    out: expect.stringMatching(/Freshness: unknown\. The folder's .*SHA-256/),
  });
});

test('a URL: after kill -9, with its host down, and once its default branch is another', async ({ host }) => {
  const [source, { run, json, env }] = [new TestRepo({ 'a.txt': 'alder' }), commandLine({ TIDEMARK_DAEMON: 'off' })];
  const url = host.serve(source);
  const building = spawn(process.execPath, [COMMAND, 'index', url], { env, stdio: 'ignore' });
  host.intercept = (_request, _response, body) => isFetch(body) && building.kill('SIGKILL');
  await once(building, 'exit');
  host.intercept = undefined;
  expect((await json('status', url)).lastBuild).toMatchObject({ status: 'failed', error: { code: 'interrupted' } });
  expect((await run('search', '"alder"', url)).code).toBe(0);

  host.intercept = (_request, response) => response.writeHead(503).end();
  expect(await run('search', '"alder"', url)).toMatchObject({
    code: 0,
    err: expect.stringMatching(/Freshness is unknown.*503/),
  });
  host.intercept = undefined;
  source.git('checkout', '-qb', 'trunk');
  source.commit({ 'a.txt': 'birch' });
  const err = expect.stringContaining('now means trunk, not main');
  expect(await run('status', url)).toMatchObject({ code: 1, err });
  expect(await run('search', '"birch"', url)).toMatchObject({ out: 'a.txt:1: birch\n', err });
});

test('Claude Context’s exclusions hold, what is left out is told, and no file can write to the terminal', async () => {
  const { run, env } = commandLine({ CUSTOM_IGNORE_PATTERNS: 'temp/**, *.backup' });
  writeFiles(env.HOME, { '.context/.contextignore': '# mine\r\nprivate/\r\n' });
  const { dir } = new TestRepo({
    ...Object.fromEntries(['temp/a.txt', 'b.backup', 'private/c.txt'].map((path) => [path, 'needle'])),
    'x\nFreshness: current.txt': 'needle \x1b[2J\x9b\rFreshness: forged\n\n',
    'big\x1b[2J.csv': 'needle\n'.repeat(200_000),
  });
  expect(await run('search', '"needle"', dir)).toEqual({
    code: 0,
    out: '"x\\nFreshness: current.txt":1: needle \\x1b[2J\\x9b\\x0dFreshness: forged\n',
    err: expect.stringMatching(/^1 file was not searched.*big\\x1b\[2J.csv. Run tidemark skipped to list them.\n$/),
  });
  const everything = await Promise.all([
    run('skipped', dir),
    run('search', 'needle', dir),
    run('search', 'needle', dir, '--json'),
  ]);
  expect(everything[0].out).toMatch(/^private\/\tIgnored by “private\/” in CUSTOM_IGNORE_PATTERNS or/m);
  expect(everything.map(({ out, err }) => out + err).join()).not.toMatch(/^Freshness|(?![\t\n])\p{Cc}/mu);
});
