/** Third-party programs, as install.sh leaves them. */
import { execFileSync, spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { expect } from '@playwright/test';
import { GIT_ENV, runGit, tempFolder, writeFiles } from '../support/git';
import { freePort, gitHost } from '../support/servers';

export const TOOLS = resolve('.cache/real');
if (!existsSync(join(TOOLS, 'installed'))) throw new Error('The programs are not installed. Run e2e/real/install.sh.');

/** With a git that is new enough for reftables, and Git LFS. */
export const TOOLS_ENV = { ...GIT_ENV, PATH: join(TOOLS, 'bin') + delimiter + process.env.PATH };

export const CODE_SERVER_FOLDER = join(TOOLS, 'code-server/bin');

export const MINILM_FOLDER = join(TOOLS, 'minilm');

/** Resolves with how to stop it, once `url` answers. */
export async function startServer(url, command, args, env = {}) {
  const server = spawn(command, args, { env: { ...TOOLS_ENV, ...env }, stdio: 'ignore', detached: true });
  let isRunning = true;
  server.on('exit', () => (isRunning = false));
  const stop = () => {
    // Its whole group, since a launcher script passes no signal on.
    if (isRunning) process.kill(-server.pid);
    isRunning = false;
  };
  process.on('exit', stop);
  await expect
    .poll(() => fetch(url).then(Boolean, () => false), { timeout: 90_000, message: `${command} answers` })
    .toBe(true);
  return stop;
}

const pushTo = (repo, remote) => () => repo.git('push', '-q', '--force', remote, 'HEAD:refs/heads/main');

function bareRepo(parent) {
  runGit(parent, ['init', '-q', '--bare', '-b', 'main', 'app.git']);
  return join(parent, 'app.git');
}

/** Its one user is `team`. A push makes a private repository, and `token` reads those. */
export async function startGitea() {
  const [home, port] = [tempFolder(), await freePort()];
  const origin = `http://127.0.0.1:${port}`;
  writeFiles(home, {
    'app.ini': `I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
        [server]
        HTTP_ADDR = 127.0.0.1
        HTTP_PORT = ${port}
        ROOT_URL = ${origin}/
        DISABLE_SSH = true
        OFFLINE_MODE = true
        [database]
        DB_TYPE = sqlite3
        [security]
        INSTALL_LOCK = true
        [repository]
        ENABLE_PUSH_CREATE_USER = true
        [api]
        MAX_RESPONSE_ITEMS = 2
        [webhook]
        ALLOWED_HOST_LIST = loopback
        [cron.update_checker]
        ENABLED = false
        [picture]
        DISABLE_GRAVATAR = true`.replace(/^ +/gm, ''),
  });
  const settings = ['--work-path', home, '--config', join(home, 'app.ini')];
  // Gitea writes settings of its own into the global git config of the home that it makes.
  const env = { GIT_CONFIG_GLOBAL: undefined, XDG_CONFIG_HOME: undefined, HOME: home };
  const gitea = (args) =>
    execFileSync('gitea', [...settings, ...args.split(' ')], { env: { ...TOOLS_ENV, ...env }, encoding: 'utf8' });
  gitea('migrate');
  gitea(
    'admin user create --username team --password not-a-secret --email team@example.com --must-change-password=false',
  );
  const token = /\w{40}/.exec(
    gitea('admin user generate-access-token --username team --scopes read:repository,read:organization --raw'),
  )[0];
  const stop = await startServer(origin, 'gitea', [...settings, 'web'], env);
  const login = 'team:not-a-secret';
  return {
    origin,
    token,
    stop,
    push: (repo, name, ...refs) =>
      runGit(repo.dir ?? repo, [
        'push',
        '-q',
        '--force',
        `http://${login}@127.0.0.1:${port}/${name.includes('/') ? name : `team/${name}`}`,
        ...refs,
      ]),
    /** It tries again, since Gitea takes note of a push only some time after it. */
    api: (method, path, body) =>
      expect(async () => {
        const headers = { authorization: `Basic ${btoa(login)}`, 'content-type': 'application/json' };
        const response = await fetch(`${origin}/api/v1/${path}`, { method, headers, body: JSON.stringify(body) });
        expect(response.status, await response.text()).toBeLessThan(300);
      }).toPass({ timeout: 30_000 }),
  };
}

/** Each serves an empty repository, to which `publish` pushes. */
export const GIT_HOSTS = {
  async 'git http-backend'(repo) {
    const [host, bare] = [await gitHost({ cors: false }), bareRepo(tempFolder())];
    return { url: host.serve(bare), publish: pushTo(repo, bare), stop: host.close };
  },

  async JGit(repo) {
    const [folder, port] = [tempFolder(), await freePort()];
    const [bare, url] = [bareRepo(folder), `http://127.0.0.1:${port}/app.git`];
    const stop = await startServer(url, 'java', ['-cp', `${TOOLS}/jgit/*`, 'e2e/real/jgit/Host.java', folder, port]);
    return { url, publish: pushTo(repo, bare), stop };
  },

  /** The repository is private, and is read with an access token. */
  async Gitea(repo) {
    const { origin, token, push, stop } = await startGitea();
    return { url: `${origin}/team/app`, token, publish: () => push(repo, 'app', 'HEAD:refs/heads/main'), stop };
  },
};
