/** The main journey over a real history, whose files are large enough for git to send deltas. */
import assert from 'node:assert/strict';
import { resolve } from 'node:path';
import { runGit, TestRepo } from './git';
import { byLine, gitBlame, gitLog, idsOf } from './git-oracle';

const FIRST_RELEASE = '90763d0';

/** A checkout of Tidemark's own history up to its first release, or of the repo that HISTORY_REPO names. */
export function realHistory() {
  const { HISTORY_REPO } = process.env;
  const repo = new TestRepo(undefined, { filters: false });
  const from = resolve(HISTORY_REPO ?? '.');
  repo.git('fetch', '-q', '--no-tags', from, runGit(from, ['rev-parse', HISTORY_REPO ? 'HEAD' : FIRST_RELEASE]));
  repo.git('reset', '-q', '--hard', 'FETCH_HEAD');
  return repo;
}

/**
 * Adds, searches, blames, counts and updates, before and after a force-push. `publish` makes the checkout's HEAD the host's
 * main branch. Only one folder is indexed, which spares parsing and changes nothing that is downloaded.
 */
export async function mainJourney(app, { repo, url, publish, token = undefined }) {
  const tip = repo.head;
  const moveTo = async (commit) => {
    repo.git('reset', '-q', '--hard', commit);
    await publish();
  };
  const { id } = await moveTo(`${tip}~25`).then(() => app.addRemote({ url, token, root: 'docs' }));
  let indexed;
  const isWhole = async () => {
    const { index, lastBuild, freshness } = await app.settled(id);
    assert.deepEqual([lastBuild.error, index.commit, freshness.state], [undefined, repo.head, 'current']);
    assert.deepEqual(
      (await app.files(id)).map(({ path }) => path),
      repo.git('ls-files', 'docs').split('\n'),
    );
    const { hits } = await app.search('/\\bthe same\\b/ case:yes', { repoId: id, limit: 1000 });
    const lines = repo.git('grep', '-Iwn', 'the same', 'docs').split('\n');
    assert.deepEqual(
      hits.map(({ path, startLine }) => `${path}:${startLine}`).sort(),
      lines.map((line) => line.split(':', 2).join(':')).sort(),
    );
    const [path] = lines[0].split(':');
    assert.deepEqual(idsOf((await app.history(id)).commits), gitLog(repo.dir));
    assert.deepEqual(byLine(await app.blame(id, path)), gitBlame(repo.dir, path));
    indexed = index.commit;
  };
  const countsAndUpdates = async (state) => {
    const { commitsAhead, commitsBehind, error, ...freshness } = await app.check(id);
    assert.deepEqual(
      { state: freshness.state, commitsAhead, commitsBehind, error },
      { state, ...repo.distance(indexed), error: undefined },
    );
    await app.update(id);
    await isWhole();
  };
  await isWhole();

  repo.git('checkout', '-qb', 'side', 'HEAD~2');
  repo.commit({ 'docs/side.md': 'It is the same on a side branch.\n' });
  repo.git('checkout', '-q', '-B', 'main', tip);
  repo.git('merge', '-q', '--no-edit', 'side');
  await publish();
  await countsAndUpdates('behind');

  repo.git('reset', '-q', '--hard', `${tip}~5`);
  await moveTo(repo.commit({ 'docs/rewritten.md': 'Not the same after a force-push.\n' }));
  await countsAndUpdates('diverged');
  return id;
}
