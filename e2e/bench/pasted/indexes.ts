/** Indexes of many commits of a repo, kept on disk between runs, since making them is nearly all of a run's time. */
import { existsSync, mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { DiskStore } from '../../../src/adapters/node/disk-store';
import { startEngine } from '../../support/engine';
import { runGit } from '../../support/git';

/** `github` is `OWNER/REPO`. */
export function cloneOf(clones, github) {
  const flat = github.replace('/', '+');
  const gitDir = [github, join(flat, 'repo'), flat].map((name) => resolve(clones, name)).find(existsSync);
  if (!gitDir) throw new Error(`Clone ${github} into ${join(clones, github)} first.`);
  return gitDir;
}

/** `at(commit)` resolves with the id of the repo that has that commit indexed. */
export async function openIndexes({ clones, cache }, github) {
  const folder = resolve(cache, github.replace('/', '+'));
  const checkout = join(folder, 'checkout');
  mkdirSync(folder, { recursive: true });
  if (!existsSync(checkout)) runGit(folder, ['clone', '-q', cloneOf(clones, github), checkout]);
  const running = await startEngine({ store: new DiskStore(folder, { onDamage() {}, isOwner: () => true }) });
  await running.searcher.waitForModels();
  const repos = await running.service.repos();
  const head = repos.find(({ source }) => source.kind === 'folder') ?? (await running.addFolder(checkout));
  return {
    ...running,
    git: (...args) => runGit(checkout, args),
    async at(commit) {
      const known = repos.find(({ source, index }) => source.kind === 'revision' && index?.commit === commit);
      return (known ?? (await running.service.settled((await running.service.addRef(head.id, commit)).id))).id;
    },
  };
}
