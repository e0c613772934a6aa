import fc from 'fast-check';
import { afterAll, afterEach, expect, test } from 'vitest';
import { startEngine } from '../../../e2e/support/engine';
import { TestRepo } from '../../../e2e/support/git';
import { messagesOf } from '../../../e2e/support/notes';
import { WEB_APP } from '../../../e2e/support/samples';
import { gitHost, isFetch } from '../../../e2e/support/servers';
import { acceptsOnly, basic } from '../../../e2e/support/stand-ins';

const host = await gitHost();
afterAll(host.close);
afterEach(() => {
  host.intercept = undefined;
});

const FAULTS = {
  none: undefined,
  down: (_request, response) => response.writeHead(503).end(),
  locked: acceptsOnly(basic('oauth2:secret')),
  cut: (_request, response, body) => isFetch(body) && response.end('0008NAK\n0fff\x01PACK'),
};
const CAUSES = { down: 'host-error', locked: 'auth-required', cut: 'unreachable', gone: 'ref-not-found' };

async function indexed(files = WEB_APP) {
  const [source, running] = [new TestRepo(files), await startEngine()];
  const { id } = await running.index(host.serve(source));
  return { ...running, source, id, repo: () => running.engine.settled(id) };
}

test('after any sequence of checks, builds and failures, the state is what the newest evidence shows', () => {
  const anyStep = fc.record({
    upstream: fc.constantFrom('nothing', 'nothing', 'push', 'push', 'force-push', 'rename'),
    fault: fc.constantFrom('none', 'none', 'none', 'down', 'locked', 'cut', 'full'),
    action: fc.constantFrom('check', 'check', 'update', 'rebuild', 'pattern'),
  });
  const holds = async (steps) => {
    const { engine, ports, source, id, repo: current } = await indexed({ 'a.txt': 'a', 'b.txt': 'b' });
    const { write } = ports.store;
    let [before, lastGood] = Array(2).fill(await current());
    for (const [n, { upstream, fault, action }] of steps.entries()) {
      const isGone = (source.git('branch', '--show-current') !== 'main') !== (upstream === 'rename');
      if (upstream === 'rename') source.git('branch', '-m', isGone ? 'trunk' : 'main');
      if (upstream.endsWith('push')) source.commit({ 'a.txt': `step ${n}` });
      if (upstream === 'force-push')
        source.git('reset', '-q', '--soft', source.git('rev-list', '--max-parents=0', 'HEAD'));
      if (upstream === 'force-push') source.commit({}, `rewritten ${n}`);
      host.intercept = FAULTS[fault];
      ports.store.write = (writes) =>
        fault === 'full' && writes.some(({ table, value }) => table === 'snapshotRoots' && value)
          ? Promise.reject(new DOMException('full', 'QuotaExceededError'))
          : write(writes);
      await (action === 'pattern' ? engine.configure(id, { exclude: [`unused${n}`] }) : engine[action](id));
      const repo = await current();
      host.intercept = undefined;
      const { freshness, index, updateError } = repo;
      if (action === 'pattern') expect(index.commit).toBe(before.index.commit);
      else if (index.builtAt !== before.index.builtAt) lastGood = undefined;

      // New patterns are applied first, and the source is asked only once that has worked.
      const isAsked = !(action === 'pattern' && fault === 'full');
      const unreached = isAsked && (fault === 'down' || fault === 'locked' ? fault : isGone && 'gone');
      if (unreached)
        expect(freshness).toMatchObject({ state: 'unknown', isStale: null, error: { code: CAUSES[unreached] } });
      else if (isAsked) expect(freshness.headCommit).toBe(source.head);
      if (fault === 'none' && !isGone) expect(freshness.state).not.toBe('unknown');
      if (freshness.state === 'unknown') {
        const { state, commitsAhead, commitsBehind, changedFiles } = lastGood?.freshness ?? {};
        expect(freshness.lastKnown).toEqual(
          lastGood && { state, commitsAhead, commitsBehind, changedFiles, checkedAt: expect.any(String) },
        );
        expect(freshness.error.code).toBe(CAUSES[unreached || fault] ?? 'storage-full');
      } else {
        const changedFiles = source.git('diff', '--name-only', index.commit, 'HEAD') ? 1 : 0;
        expect(freshness).toMatchObject({ ...source.distance(index.commit), changedFiles });
        expect([freshness.error, freshness.lastKnown]).toEqual([undefined, undefined]);
        lastGood = repo;
      }
      // Only a storage-full error outlives a check, since a check needs no space.
      if (action !== 'check') expect(updateError).toEqual(repo.lastBuild.error);
      else if (updateError) expect([updateError.code, freshness.error]).toEqual(['storage-full', undefined]);
      before = repo;
    }
  };
  return fc.assert(fc.asyncProperty(fc.array(anyStep, { minLength: 4, maxLength: 10 }), holds), {
    seed: 1,
    numRuns: Number(process.env.RUNS ?? 20),
  });
});

test('a right token takes away the error that the wrong one left', async () => {
  const { engine, id, repo, searcher } = await indexed();
  host.intercept = FAULTS.locked;
  await engine.update(id);
  expect((await repo()).updateError.code).toBe('auth-required');
  expect((await engine.setToken(id, 'secret')).state).toBe('current');
  expect([(await repo()).updateError, (await searcher.search('cookie')).notes]).toEqual([undefined, []]);
});

test('out of reach, the count, the commits and the marks on hits are kept, with their age', async () => {
  const { engine, source, id, searcher } = await indexed();
  for (let n = 1; n <= 7; n++) source.commit({ 'src/session.js': `// ${n}` });
  const { checkedAt } = await engine.check(id);
  host.intercept = FAULTS.down;
  for (const _ of ['once', 'again']) {
    expect(await engine.check(id)).toMatchObject({
      state: 'unknown',
      commitsBehind: null,
      lastKnown: { state: 'behind', commitsAhead: 0, commitsBehind: 7, changedFiles: 1, checkedAt },
    });
  }
  expect((await engine.missing(id)).commits).toHaveLength(7);
  const { hits, notes } = await searcher.search('signCookie', { mode: 'keyword' });
  expect(hits.slice(0, 2).map(({ upstream }) => upstream)).toEqual(['modified', 'unknown']);
  expect(messagesOf(notes).join()).toMatch(/Last known, at \d\d:\d\d: 7 commits behind/);
});

test('a cancelled update does not leave a moved source looking current', async () => {
  const { engine, source, id, repo } = await indexed();
  source.commit({ 'new.txt': 'novelty' });
  host.intercept = (_request, _response, body) => isFetch(body) && engine.cancel(id).then(() => true);
  expect((await engine.update(id)).status).toBe('cancelled');
  expect((await repo()).freshness).toMatchObject({
    state: 'unknown',
    headCommit: source.head,
    lastKnown: { state: 'current' },
  });
});

test('a folder whose update fails is not current', async () => {
  const [source, { engine, addFolder, ports }] = [new TestRepo(WEB_APP), await startEngine()];
  const { id } = await addFolder(source.dir);
  source.write({ 'new.txt': 'novelty' });
  const { write } = ports.store;
  ports.store.write = (writes) =>
    writes.length > 1 ? Promise.reject(new DOMException('full', 'QuotaExceededError')) : write(writes);
  await engine.rebuild(id);
  expect((await engine.settled(id)).freshness).toMatchObject({ state: 'unknown', error: { code: 'storage-full' } });
});
