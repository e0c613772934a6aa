/** Changes a repository, breaks something while the app follows it, and checks what is left. */
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import sirv from 'sirv';
import { startEngine } from '../support/engine';
import { drop, expect } from '../support/fixtures';
import { gitHost, listen } from '../support/servers';
import { Browser } from './browser';
import { contents, QUERIES } from './contents';
import { FAULTS } from './faults';
import { Project, STAMPS, seeded } from './project';

const LONGEST_HEAD_START_MS = 300;
const PHASES = { listing: 'listing', text: 'reading', syntax: 'indexing' };
export const STAGES = Object.keys(PHASES);

const untilPhase = (page, phase) =>
  page
    .evaluate(
      (phase) =>
        new Promise((resolve) => window.tidemark.listen(({ progress }) => progress?.phase === phase && resolve())),
      phase,
    )
    .catch(() => {});

/**
 * The seed fixes the changes, the faults and their moments. Each kind of fault comes once before any comes again.
 * With `stages`, each change is large enough for a build in stages, and the fault waits for one of them in turn.
 */
export async function soak({
  faults,
  seed,
  kinds = Object.keys(FAULTS),
  files = 90,
  stages = [],
  onRound = (_) => {},
}) {
  const random = seeded(seed);
  const [site, host] = await Promise.all([listen(sirv('dist', { etag: true })), gitHost()]);
  const [project, browser] = [new Project(random, files), new Browser(site.origin)];
  const url = host.serve(project.repo);
  try {
    await browser.launch();
    await recover(browser, project, url);
    for (let round = 1, left = []; round <= faults; round++) {
      if (left.length === 0) left = [...kinds];
      const [fault] = left.splice(random.below(left.length), 1);
      const stage = stages[round % stages.length];
      const change = project.change({ isLarge: stage !== undefined });
      const updates = [];
      const work = async (app = browser.app) => {
        const headStart = random.below(LONGEST_HEAD_START_MS);
        const reached = stage && untilPhase(browser.page, PHASES[stage]);
        const started = (await app.repos()).map(({ id }) =>
          app.update(id).then(
            ({ status, error }) => error?.code ?? status,
            ({ code }) => code ?? 'cut off',
          ),
        );
        updates.push(...started);
        const ended = Promise.allSettled([...started, app.search(QUERIES[0])]);
        await Promise.race([reached, ended]);
        await sleep(headStart);
        return { ended };
      };
      const { what, losesData } = (await FAULTS[fault]({ browser, host, random, work })) ?? {};
      const outcome = { round, change, stage, fault, what, updates: await Promise.all(updates) };
      try {
        outcome.saidLost = await answersWhole(browser, project, losesData, stage !== undefined);
        await recover(browser, project, url);
      } finally {
        onRound(outcome);
      }
    }
  } finally {
    await browser.context?.close();
    site.close();
    host.close();
  }
}

/** Returns whether the app said that something is lost. */
async function answersWhole({ app, page }, project, losesData, isLarge) {
  await page.getByRole('main').waitFor();
  const repos = await app.repos();
  if (repos.length < 2) {
    assert(losesData, 'a repo is gone');
    await expect(page.getByRole('alert').filter({ hasText: 'has cleared' })).toBeVisible();
    return true;
  }
  let saidLost = false;
  for (const { id, source } of repos) {
    const indexed = async () => (await app.repos()).find((repo) => repo.id === id).index.commit;
    try {
      // A build that was cut off goes on by itself, so the pointer can move meanwhile. A large one answers itself.
      const [before, { hits, notes }, after] = [
        await indexed(),
        await app.search(STAMPS, { repoId: id, limit: 1000 }),
        await indexed(),
      ];
      const found = String(hits.map(({ path, text }) => `${path}:${text}`).sort());
      const wholes =
        source.kind === 'folder'
          ? [...project.workingStates]
          : [before, after, ...(isLarge ? [project.repo.head] : [])].map((commit) => project.stampsAt(commit));
      assert(wholes.includes(found), `the ${source.kind} answered from no whole snapshot: ${JSON.stringify(notes)}`);
    } catch (error) {
      if (!losesData || error.code !== 'storage-damaged') throw error;
      saidLost = true;
    }
  }
  return saidLost;
}

/** Does what a user would, and compares one update of each repo with a fresh build. */
async function recover({ app, page }, project, url) {
  await app.setPreferences({ cardsPaused: true });
  await app.addRemote({ url });
  const folder = async () => (await app.repos()).find(({ source }) => source.kind === 'folder');
  const isConnected = async () =>
    (await folder()) && (await app.check((await folder()).id)).error?.code !== 'no-permission';
  if (!(await isConnected())) {
    await drop(page, project.repo.dir);
    await expect.poll(isConnected, { intervals: [50], timeout: 20_000 }).toBe(true);
  }
  for (const { id, source } of await app.repos()) {
    await app.configure(id, { autoUpdate: 'off' });
    const { status, error } = await app.update(id);
    assert.equal(status, 'ok', error?.message);
    const fresh = await startEngine();
    const expected = await (source.kind === 'folder' ? fresh.addFolder(project.repo.dir) : fresh.index(url));
    assert.deepEqual(
      await contents(await app.settled(id), app, app),
      await contents(expected, fresh.service, fresh.service),
    );
    assert.deepEqual((await app.verify(id)).problems, []);
  }
}
