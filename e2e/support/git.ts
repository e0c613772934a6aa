/** Real repositories, made and asked with real git. */
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

const scratch = mkdtempSync(join(tmpdir(), 'tidemark-test-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

export const tempFolder = (name = 'folder') => {
  const folder = join(mkdtempSync(join(scratch, 't')), name);
  mkdirSync(folder);
  return folder;
};

// The engine reads git's global ignore file, so the tests' own process must not see the developer's either.
Object.assign(process.env, { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1', XDG_CONFIG_HOME: scratch });

export const GIT_ENV = {
  ...process.env,
  GIT_AUTHOR_NAME: 'Test',
  GIT_AUTHOR_EMAIL: 'test@example.com',
  GIT_COMMITTER_NAME: 'Test',
  GIT_COMMITTER_EMAIL: 'test@example.com',
  // After a large commit, git would go on changing the repo in the background.
  GIT_CONFIG_PARAMETERS: "'gc.auto=0' 'maintenance.auto=false'",
};

export const runGit = (cwd, args, { env = {}, input = undefined } = {}) =>
  execFileSync('git', args, {
    cwd,
    env: { ...GIT_ENV, ...env },
    input,
    encoding: 'utf8',
    stdio: 'pipe',
    maxBuffer: 2 ** 30,
  }).trimEnd();

/** A value of null deletes the file. */
export function writeFiles(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    const target = join(folder, path);
    if (content === null) rmSync(target, { recursive: true, force: true });
    else {
      mkdirSync(dirname(target), { recursive: true });
      writeFileSync(target, content);
    }
  }
}

export class TestRepo {
  /** `filters`: as a host, it offers partial clone, which git does not by default. */
  constructor(files, { name = 'app', init = [], filters = true } = {}) {
    this.dir = tempFolder(name);
    this.git('init', '-q', '-b', 'main', ...init);
    if (filters) this.git('config', 'uploadpack.allowFilter', 'true');
    if (files) this.commit(files, 'first');
  }

  git(...args) {
    return runGit(this.dir, args);
  }

  write(files) {
    writeFiles(this.dir, files);
  }

  commit(files, subject = 'change') {
    this.write(files);
    this.git('add', '-A');
    this.git('commit', '-q', '--allow-empty', '-m', subject);
    return this.head;
  }

  get head() {
    return this.git('rev-parse', 'HEAD');
  }

  /** The oracle for freshness. */
  distance(indexed, head = 'HEAD') {
    const [commitsAhead, commitsBehind] = this.git('rev-list', '--left-right', '--count', `${indexed}...${head}`)
      .split('\t')
      .map(Number);
    return { commitsAhead, commitsBehind };
  }
}
