import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { startEngine } from '../../../e2e/support/engine';
import { runGit, TestRepo } from '../../../e2e/support/git';
import { WEB_APP } from '../../../e2e/support/samples';
import { gitHost, isFetch } from '../../../e2e/support/servers';

const [host, oldHost] = await Promise.all([gitHost(), gitHost({ protocol: 0 })]);
afterAll(() => {
  host.close();
  oldHost.close();
});

/** Any two commits of a random graph stand for every merge, rebase, amend, reset and force-push. */
function makeHistory(commits, refEvery = 1) {
  const repo = new TestRepo();
  const script = commits.map(({ back, merged, skew }, i) => {
    const parents = new Set([i - back, merged === null ? 0 : merged % (i + 1)].filter((mark) => mark > 0));
    const links = [...parents].map((mark, nth) => `${nth ? 'merge' : 'from'} :${mark}\n`).join('');
    return `commit refs/kept/${Math.ceil(i / refEvery) * refEvery}\nmark :${i + 1}\ncommitter Test <t@example.com> ${1.7e9 + i * 60 + skew} +0000\ndata 1\nc\n${links}M 644 inline f.txt\ndata ${`${i}`.length}\n${i}\n`;
  });
  runGit(repo.dir, ['fast-import', '--quiet'], { input: script.join('\n') });
  return { repo, moveTo: (n) => repo.git('reset', '-q', '--hard', `refs/kept/${n % commits.length}`) };
}

const anyHistory = fc.array(
  fc.record({
    back: fc.oneof({ arbitrary: fc.constant(0), weight: 5 }, fc.nat(12)),
    merged: fc.oneof({ arbitrary: fc.constant(null), weight: 4 }, fc.nat(999)),
    skew: fc.oneof({ arbitrary: fc.constant(0), weight: 6 }, fc.integer({ min: -9000, max: 9000 })),
  }),
  { minLength: 10, maxLength: 150, size: 'max' },
);

test.each([
  ['a folder', ({ addFolder }, repo) => addFolder(repo.dir)],
  ['a remote', ({ index }, repo) => index(host.serve(repo))],
  ['a remote over protocol 0', ({ index }, repo) => index(oldHost.serve(repo))],
  [
    'a remote without partial clone',
    ({ index }, repo) => {
      repo.git('config', 'uploadpack.allowFilter', 'false');
      return index(host.serve(repo));
    },
  ],
])('the counts for %s equal git’s', (_, add) =>
  fc.assert(
    fc.asyncProperty(
      anyHistory,
      fc.nat(999),
      fc.array(fc.nat(999), { minLength: 3, maxLength: 3 }),
      async (commits, start, moves) => {
        const { repo, moveTo } = makeHistory(commits);
        moveTo(start);
        const running = await startEngine();
        const { id, index } = await add(running, repo);
        await running.engine.configure(id, { autoUpdate: 'off' });
        for (const move of moves) {
          moveTo(move);
          // Whole ancestries, since git's own shortcut for `a...b` can be misled by skewed dates.
          const [left, right] = [index.commit, 'HEAD'].map((tip) => repo.git('rev-list', tip).split('\n'));
          const only = (own, other) => own.filter((commit) => !other.includes(commit)).length;
          const expected = { commitsAhead: only(left, right), commitsBehind: only(right, left) };
          if (commits.every(({ skew }) => skew === 0)) expect(repo.distance(index.commit)).toEqual(expected);
          expect(await running.engine.check(id)).toMatchObject(expected);
        }
      },
    ),
    { seed: 1, numRuns: 12 },
  ),
);

test('without partial clone it deepens in bounded steps, then says unknown', async () => {
  const { repo, moveTo } = makeHistory(Array(16_500).fill({ back: 0, merged: null, skew: 0 }), 100);
  repo.git('config', 'uploadpack.allowFilter', 'false');
  moveTo(0);
  const { engine, index } = await startEngine();
  const { id } = await index(host.serve(repo));
  moveTo(16_400);
  expect(await engine.check(id)).toMatchObject({
    state: 'unknown',
    commitsBehind: null,
    isStale: true,
    hint: expect.stringMatching(/partial clone/),
  });
  moveTo(1200);
  expect((await engine.check(id)).commitsBehind).toBe(1200);
});

test.each([
  [
    'an amend',
    [['commit', '--amend', '-m', 'reworded']],
    { state: 'diverged', commitsAhead: 1, commitsBehind: 1, isStale: false },
  ],
  ['a reset', [['reset', '--hard', 'HEAD~3']], { state: 'unknown', commitsAhead: null, isStale: true }],
  [
    'a reset over commits that an earlier count has seen',
    [
      ['commit', '--allow-empty', '-m', 'one'],
      ['reset', '--hard', 'HEAD~2'],
      ['reset', '--hard', 'HEAD~2'],
    ],
    { state: 'ahead', commitsAhead: 3, isStale: true },
  ],
])(
  'once the server has dropped the indexed commit in %s, the count is exact or absent',
  async (_, rewrites, expected) => {
    const source = new TestRepo(WEB_APP);
    for (const n of [1, 2, 3]) source.commit({ 'n.txt': `${n}` });
    const { engine, index } = await startEngine();
    const { id } = await index(host.serve(source));
    for (const args of rewrites) {
      source.git(...args);
      source.git('reflog', 'expire', '--expire=now', '--all');
      source.git('gc', '-q', '--prune=now');
      await engine.check(id);
    }
    expect(await engine.check(id)).toMatchObject(expected);
  },
);

test('a force-push is counted on git’s default settings, where no ref leads to the indexed commit', async () => {
  const source = new TestRepo(WEB_APP, { filters: false });
  for (const n of [1, 2, 3]) source.commit({ 'n.txt': `${n}` });
  const { engine, index } = await startEngine();
  const { id } = await index(host.serve(source));
  source.git('reset', '--hard', 'HEAD~3');
  source.commit({ 'n.txt': 'other' });
  expect(await engine.check(id)).toMatchObject({ commitsAhead: 3, commitsBehind: 1 });
});

test('an unchanged remote costs one tiny request, and Update after a check needs no network', async () => {
  const source = new TestRepo(WEB_APP);
  const { engine, index } = await startEngine();
  const { id } = await index(host.serve(source));
  Object.assign(host, { requests: [], bytesSent: 0 });
  await engine.check(id);
  expect([host.requests.length, host.bytesSent < 200]).toEqual([1, true]);

  source.commit({ 'new.txt': 'new' });
  await engine.check(id);
  host.intercept = (_, response) => response.writeHead(503).end();
  expect(await engine.update(id)).toMatchObject({ status: 'ok', commit: source.head });
  host.intercept = undefined;
  expect((await engine.repos())[0].freshness.state).toBe('unknown');
});

test('each condition that stops an automatic update is named', async () => {
  const source = new TestRepo(WEB_APP);
  const { engine, addFolder, settled } = await startEngine();
  const { id } = await addFolder(source.dir);
  const after = async (settings) => {
    await engine.configure(id, settings);
    await engine.check(id);
    const { updateBlocker, freshness } = await settled(id);
    return updateBlocker?.code ?? freshness.isStale;
  };
  source.git('checkout', '-qb', 'side');
  source.commit({ 'README.md': 'side' });
  expect(await after({ autoUpdate: 'off' })).toBe('switched-off');
  expect(await after({ autoUpdate: 'default-branch' })).toBe('other-branch');
  expect(await after({ defaultBranch: 'side' })).toBe(false);
  source.git('checkout', '-q', 'main');
  source.commit({ 'README.md': 'main' });
  expect(() => source.git('merge', 'side')).toThrow();
  expect(await after({ autoUpdate: 'always' })).toBe('merge');
  source.git('merge', '--abort');
  expect(() => source.git('rebase', 'side')).toThrow();
  expect(await after({})).toBe('rebase');
  source.git('rebase', '--abort');
  expect(await after({})).toBe(false);
});

test('changes that arrive during a build cause one more build', async () => {
  const source = new TestRepo(WEB_APP);
  const { engine, index, settled } = await startEngine();
  const { id } = await index(host.serve(source));
  await engine.configure(id, { autoUpdate: 'always' });
  source.commit({ 'one.txt': '1' });
  const checks = [];
  host.intercept = (_request, _response, body) => {
    if (!isFetch(body)) return;
    host.intercept = undefined;
    for (const n of [2, 3, 4]) {
      source.commit({ 'one.txt': `${n}` });
      checks.push(engine.check(id));
    }
  };
  await engine.update(id);
  await Promise.all(checks);
  expect((await settled(id)).index.commit).toBe(source.head);
  expect(await engine.builds(id)).toHaveLength(3);
});
