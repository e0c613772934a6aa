/** What the service says in each state of freshness. e2e/freshness.spec.ts has how the page shows it. */
import { afterAll, afterEach, expect, test, vi } from 'vitest';
import { startEngine } from '../../../e2e/support/engine';
import { TestRepo } from '../../../e2e/support/git';
import { messagesOf } from '../../../e2e/support/notes';
import { WEB_APP } from '../../../e2e/support/samples';
import { gitHost, isFetch } from '../../../e2e/support/servers';

const host = await gitHost();
afterAll(host.close);
afterEach(() => {
  host.intercept = undefined;
  vi.unstubAllGlobals();
});

async function indexed(source = new TestRepo(WEB_APP)) {
  const { app, index } = await startEngine();
  const repo = await index(host.serve(source));
  const paths = async (query) => (await app.search(query, { mode: 'keyword' })).hits.map(({ path }) => path);
  return { app, source, repo, id: repo.id, paths };
}

function setOffline(isOffline) {
  vi.stubGlobal('navigator', { onLine: !isOffline });
  host.intercept = isOffline ? (_request, response) => response.destroy() : undefined;
}

test('commits decide the state, and only indexed files decide whether it is stale', async () => {
  const source = new TestRepo(WEB_APP);
  const commit = source.commit({ 'notes.txt': 'notes' });
  const { app, id } = await indexed(source);
  expect(await app.check(id)).toMatchObject({ state: 'current', isStale: false });
  source.git('commit', '--amend', '-m', 'reworded');
  expect(await app.check(id)).toMatchObject({ state: 'diverged', isStale: false });
  source.git('reset', '--hard', 'HEAD~1');
  expect(await app.check(id)).toMatchObject({ state: 'ahead', changedFiles: 1 });
  source.git('reset', '--hard', commit);
  source.commit({ 'new.png': '\0' });
  expect(await app.check(id)).toMatchObject({ state: 'behind', isStale: false });
  expect(messagesOf((await app.search('cookie')).notes)).toEqual([]);

  source.commit({ 'src/session.js': `${'\n'.repeat(20)}${WEB_APP['src/session.js']}`, 'test/session.test.js': null });
  expect(await app.check(id)).toMatchObject({ commitsBehind: 2, changedFiles: 2, isStale: true });
  expect((await app.search('signCookie')).hits[0]).toMatchObject({ startLine: 3, upstream: 'modified' });
});

test('a failed update keeps the last good index, and answers say so', async () => {
  const { app, source, repo, id } = await indexed();
  source.commit({ 'new.txt': 'novelty' });
  host.intercept = (_request, response, body) => isFetch(body) && response.end('0008NAK\n0fff\x01PACK');
  expect(await app.update(id)).toMatchObject({ status: 'failed', error: { code: 'unreachable' } });
  expect(messagesOf((await app.search('signCookie')).notes).join()).toMatch(/Update failed/);
  expect((await app.repos())[0].index.merkleRoot).toBe(repo.index.merkleRoot);
  host.intercept = undefined;
  await app.update(id);
  expect((await app.builds(id)).map(({ status }) => status)).toEqual(['ok', 'failed', 'ok']);
});

test('an automatic update waits while offline, and follows the next check that works', async () => {
  const { app, source, id, paths } = await indexed();
  await app.configure(id, { autoUpdate: 'default-branch' });
  await app.settled(id);
  setOffline(true);
  source.commit({ 'new.txt': 'novelty' });
  expect(await app.check(id)).toMatchObject({ state: 'unknown', error: { code: 'offline' } });
  expect((await app.settled(id)).updateBlocker.code).toBe('offline');
  setOffline(false);
  await app.check(id);
  await app.settled(id);
  expect(await paths('novelty')).toEqual(['new.txt']);
});

test('a branch that is gone is unknown until it is back', async () => {
  const { app, source, id } = await indexed();
  source.git('branch', '-m', 'trunk');
  await app.rebuild(id);
  expect((await app.settled(id)).freshness).toMatchObject({ state: 'unknown', error: { code: 'ref-not-found' } });
  source.git('branch', '-m', 'main');
  expect((await app.check(id)).state).toBe('current');
  expect((await app.settled(id)).updateError).toBeUndefined();
});

test('a second ref parses only what differs, has its own state, and no hit leaks between refs', async () => {
  const source = new TestRepo(WEB_APP);
  source.git('tag', 'v1');
  source.commit({ 'src/retry.go': null, 'new.txt': 'novelty' });
  const { app, repo: main, paths } = await indexed(source);
  const tag = await app.settled((await app.addRef(main.id, 'v1')).id);
  expect(tag).toMatchObject({ sourceId: main.sourceId, lastBuild: { parsedFiles: 1 } });
  expect(await paths('novelty Retry')).toEqual(['new.txt']);
  expect(await paths('novelty Retry rev:v1')).toEqual(['src/retry.go']);
  const inMain = async (query, withRefs) => (await app.search(query, { repoId: main.id, withRefs })).hits;
  expect(await inMain('Retry rev:v1', false)).toEqual([]);
  expect(await inMain('Retry rev:v1', true)).toMatchObject([{ path: 'src/retry.go' }]);
  expect(await inMain('/novelty|func Retry/', true)).toMatchObject([{ path: 'new.txt' }]);
  expect([main.usualBase, tag.usualBase]).toEqual(['previous', 'ref:main']);
  expect(main.freshness).toMatchObject({ verdict: 'current', label: 'Up to date' });
  source.commit({ 'more.txt': 'more' });
  expect(await app.check(main.id)).toMatchObject({ verdict: 'stale', label: '1 commit behind' });
  expect([(await app.check(main.id)).state, (await app.check(tag.id)).state]).toEqual(['behind', 'current']);
});
