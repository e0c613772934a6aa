/** A repo must not run code. Windows looks for programs in the working directory, which `.` on PATH imitates here. */
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { COMMAND, commandLine } from './support/command';
import { expect, test } from './support/fixtures';
import { TestRepo, tempFolder } from './support/git';
import { WEB_APP } from './support/samples';

function writeScript(path, body) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
}

/** A checkout in which every program leaves a mark when it runs. */
function trappedRepo() {
  const [repo, marks] = [new TestRepo(WEB_APP), tempFolder()];
  for (const folder of ['.', 'bin', 'node_modules/.bin'])
    for (const name of ['git', 'node', 'tidemark', 'xdg-open', 'open'])
      writeScript(join(repo.dir, folder, name), `: > ${marks}/${name}`);
  for (const name of ['core.fsmonitor', 'core.pager', 'diff.external']) repo.git('config', name, `${repo.dir}/git`);
  return { dir: repo.dir, ran: () => readdirSync(marks) };
}

test('no command or tool starts a program of the checkout', async () => {
  const { dir, ran } = trappedRepo();
  const PATH = `.::${dir}/node_modules/.bin:${dir}/bin:${process.env.PATH}`;
  for (const TIDEMARK_DAEMON of ['on', 'off']) {
    const cli = commandLine({ PATH, TIDEMARK_DAEMON }, { cwd: dir });
    for (const args of [['search', 'cookie'], ['changes'], ['log']]) expect((await cli.run(...args)).code).toBe(0);
    const { call, client } = await cli.agent();
    expect(await call('search_code', { query: 'cookie' })).toContain('cookie');
    await client.close();
  }
  expect(ran()).toEqual([]);
});

test('the browser is opened by the user’s launcher, not the checkout’s', async () => {
  const [{ dir, ran }, bin] = [trappedRepo(), tempFolder()];
  for (const name of ['xdg-open', 'open']) writeScript(join(bin, name), `echo "$PWD $PATH" > ${bin}/opened`);
  const cli = commandLine({ PATH: `.::${dir}/node_modules/.bin:${dir}/bin:${bin}` });
  writeFileSync(join(bin, 'terminal.cjs'), 'process.stdout.isTTY = true;');
  execFileSync(process.execPath, ['-r', join(bin, 'terminal.cjs'), COMMAND, 'open'], { cwd: dir, env: cli.env });
  const opened = () => existsSync(join(bin, 'opened')) && readFileSync(join(bin, 'opened'), 'utf8');
  await expect.poll(() => opened() || ran()).toBe(`/ ${bin}\n`);
});

test('a hook runs the installed command, not the checkout’s', async () => {
  const [{ dir, ran }, bin, cli] = [trappedRepo(), tempFolder(), commandLine()];
  writeScript(join(bin, 'tidemark'), `exec node ${COMMAND} "$@"`);
  symlinkSync(process.execPath, join(bin, 'node'));
  const env = { ...cli.env, PATH: `.:node_modules/.bin:${bin}` };
  execFileSync('/bin/sh', ['-c', (await cli.run('hook', 'git')).out], { cwd: dir, env });
  await expect.poll(async () => [...ran(), ...(await cli.json('list')).map(({ path }) => path)]).toEqual([dir]);
});
