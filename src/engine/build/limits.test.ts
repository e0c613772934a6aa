import { afterAll, expect, test, vi } from 'vitest';
import { startEngine } from '../../../e2e/support/engine';
import { TestRepo } from '../../../e2e/support/git';
import { manyFiles, WEB_APP } from '../../../e2e/support/samples';
import { gitHost } from '../../../e2e/support/servers';
import { NO_PATTERNS } from '../../core/inclusion/scope';
import { enforceChunks, estimateSizes, LIMITS } from './limits';
import { scan, snapshotOf } from './scan';

const host = await gitHost();
afterAll(host.close);

test.each([
  [
    { files: 30, chunks: 10_000 },
    '307 files to index, 277 more than the limit of 30. The largest folders are src/part',
  ],
  [{ files: 1000, chunks: 100 }, 'chunks to index, .*more than the limit of 100. The largest folders are src/part'],
])('an update past %o is refused, the index stays, and a pattern is the way out', async (limits, cause) => {
  const source = new TestRepo(WEB_APP);
  const { engine, index, paths, settled } = await startEngine({ limits });
  const { id, index: before } = await index(host.serve(source));
  source.commit(manyFiles(300));
  const { error, parsedFiles } = await engine.update(id);
  expect(error).toEqual({
    code: 'too-large',
    message: expect.stringMatching(`${cause}.*sub-folder.*exclude patterns`),
  });
  expect(parsedFiles).toBeLessThan(150);
  expect((await settled(id)).index).toEqual(before);
  expect((await paths('signCookie'))[0]).toBe('src/session.js');

  await engine.configure(id, { exclude: ['part*/'] });
  expect((await settled(id)).index).toMatchObject({ commit: source.head, files: before.files });
});

test('a first build that is clearly too large is refused unparsed, and starts again with new patterns', async () => {
  const { engine, index, settled } = await startEngine({ limits: { files: 10_000, chunks: 500 } });
  const { id, lastBuild } = await index(host.serve(new TestRepo({ ...WEB_APP, ...manyFiles(4000, 1) })));
  expect(lastBuild).toMatchObject({ parsedFiles: 0, error: { code: 'too-large' } });
  await engine.configure(id, { exclude: ['part*/'] });
  expect((await settled(id)).index.files).toBe(6);
});

test.each([
  [{ 'a/x': 50, 'b/x': 70, 'c/x': 20, 'd/x': 30, x: 5 }, 'The largest folders are b/ (70), a/ (50) and d/ (30). '],
  [{ 'src/a/x': 90, 'src/b/x': 60, 'docs/x': 5 }, 'The largest folders are src/a/ (90), src/b/ (60) and docs/ (5). '],
  [{ 'lib/gen/x': 95, 'lib/x': 5, 'src/x': 80 }, 'The largest folders are lib/gen/ (95) and src/ (80). '],
  [{ 'data/x': 500, 'data/old/x': 9, x: 3 }, 'The largest folder is data/ (509). '],
  [{ 'only/x': 500 }, ''],
  [{ x: 500, 'a/x': 9 }, 'The largest folder is a/ (9). '],
])('the refusal of %o names folders that are worth excluding', (chunks, folders) => {
  const files = Object.entries(chunks).map(([path, chunks]) => ({ path, chunks }));
  const total = files.reduce((all, { chunks }) => all + chunks, 0);
  expect(() => enforceChunks({ chunks: total }, files)).not.toThrow();
  expect(() => enforceChunks({ chunks: 100 }, files)).toThrow(
    `This repo has ${total} chunks to index, ${total - 100} more than the limit of 100. ${folders}Index a sub-folder`,
  );
});

/** `sizes` are the numbers of files in its folders. */
function scanOf(sizes, limits, identifyAll) {
  const named = (length, prefix, kind) => Array.from({ length }, (_, i) => ({ name: prefix + i, kind, tracked: true }));
  const list = async (folder) =>
    folder ? named(sizes[folder.slice(1)], 'f', 'file') : named(sizes.length, 'd', 'folder');
  const job = { signal: new AbortController().signal, report() {} };
  return scan({ walks: new Map(), limits }, { list, identifyAll }, { repoId: 'id', scope: NO_PATTERNS, job });
}

test('past the limit, files are counted but not identified, and the count has a bound', async () => {
  const identifyAll = vi.fn(async (paths) => paths);
  const limits = { files: 5000 };
  await expect(scanOf([3000, 4000, 5000], limits, identifyAll)).rejects.toThrow(
    'This repo has 12,000 files to index, 7,000 more than the limit of 5,000. The largest folders are d2/ (5,000),',
  );
  expect(identifyAll.mock.calls.flatMap(([paths]) => paths).length).toBeLessThanOrEqual(limits.files);
  await expect(scanOf(Array(10_000).fill(1000), limits, identifyAll)).rejects.toThrow(
    /^This repo has over 5\d\d,000 files to index, over 5\d\d,000 more than the limit of 5,000/,
  );
}, 60_000);

test('as many files as the limit allows can be in one folder', async () => {
  const scanned = await scanOf([LIMITS.files], LIMITS, async (paths) => paths);
  expect(snapshotOf(scanned, () => undefined).tree.folders[0][1].files).toHaveLength(LIMITS.files);
}, 60_000);

test('sizes come from the source, or from a sample if many are unknown', async () => {
  const files = (length) => Array.from({ length }, (_, i) => ({ path: `${i}`, blob: '' }));
  const read = vi.fn(async () => new Uint8Array(70));
  expect(await estimateSizes({ read, sizeOf: ({ path }) => Number(path) }, files(3))).toEqual([0, 1, 2]);
  expect(await estimateSizes({ read }, files(100))).toHaveLength(100);
  expect(read).not.toHaveBeenCalled();
  expect(await estimateSizes({ read }, files(20_000))).toEqual(Array(20_000).fill(70));
  expect(read.mock.calls.length).toBeLessThan(300);
});
