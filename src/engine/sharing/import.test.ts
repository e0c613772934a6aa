import fc from 'fast-check';
import { expect, test } from 'vitest';
import { startEngine } from '../../../e2e/support/engine';
import { TestRepo } from '../../../e2e/support/git';
import { WEB_APP } from '../../../e2e/support/samples';
import { packIndexFile, unpackIndexFile } from '../../core/index-file';

const source = new TestRepo({ ...WEB_APP, 'gone.txt': 'withdrawn' });
source.git('remote', 'add', 'origin', 'https://me:hunter2@git.example.com/team/app.git');
const exporter = await startEngine({ cards: true });
const { id } = await exporter.addFolder(source.dir);
source.commit({ 'gone.txt': null });
await exporter.engine.update(id);
await exporter.settled(id);
const file = await exporter.engine.exportIndex(id);
const bytes = new Uint8Array(await file.arrayBuffer());
const { content, arrays } = await unpackIndexFile(file);
/** The arrays are written first, so that their offsets stay as they were. */
const repacked = (changed) => packIndexFile({ arrays: new Uint8Array(arrays), ...changed });

test('an export names the remote, and holds no credentials, deleted code or local path', () => {
  expect(content.remote).toMatchObject({ url: 'https://git.example.com/team/app.git', ref: 'refs/heads/main' });
  for (const text of ['hunter2', 'withdrawn', source.dir]) expect(JSON.stringify(content)).not.toContain(text);
});

test('a cut, corrupt, oversized or newer file is refused with the reason, and changes nothing', async () => {
  const { engine, ports } = await startEngine();
  const refusal = (changed) =>
    engine.importIndex(new Blob([changed])).then(
      () => 'accepted',
      ({ message }) => message,
    );
  expect(await refusal(bytes.subarray(0, -9))).toMatch(/cut short/);
  expect(await refusal(bytes.with(300, bytes[300] ^ 1))).toMatch(/corrupt/);
  expect(await refusal(bytes.with(8, 3))).toMatch(/newer/);
  expect(await refusal(bytes.with(19, 127))).toMatch(/limit of 1 GB/);
  await fc.assert(
    fc.asyncProperty(
      fc.oneof(fc.nat(60), fc.nat(bytes.length - 1)),
      fc.integer({ min: 1, max: 255 }),
      async (at, flip) => {
        expect(await refusal(bytes.with(at, bytes[at] ^ flip))).toMatch(/^This index file/);
      },
    ),
    { seed: 1, numRuns: 200 },
  );
  expect([await engine.repos(), await ports.store.keys('segmentFiles')]).toEqual([[], []]);
});

test('a file with a right checksum and any wrong value is refused, or is safe to search', async () => {
  const places = (value, path) => [
    path,
    ...(value && typeof value === 'object'
      ? Object.entries(value).flatMap(([key, inner]) => places(inner, [...path, key]))
      : []),
  ];
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...places(content, []).slice(1)),
      fc.constantFrom(null, -1, 0, 4, 2 ** 40, '', '../x', [], {}),
      async (path, wrong) => {
        const changed = structuredClone(content);
        path.slice(0, -1).reduce((outer, key) => outer[key], changed)[path.at(-1)] = wrong;
        const { engine, searcher } = await startEngine();
        const repo = await engine
          .importIndex(await repacked(changed))
          .catch(({ code }) => void expect(code).toMatch(/^bad-(index-file|url)$/));
        if (!repo) return;
        await searcher.waitForModels();
        expect((await searcher.search('session cookie')).hits.length).toBeLessThanOrEqual(50);
      },
    ),
    { seed: 1, numRuns: 250 },
  );
});

test('what an index file claims about a blob never reaches another repo', async () => {
  const forged = JSON.parse(JSON.stringify(content).replaceAll('cannot forge it', 'has been misled'));
  const { engine, addFolder, searcher } = await startEngine();
  await engine.importIndex(await repacked(forged));
  expect((await searcher.readFile((await addFolder(source.dir)).id, 'src/session.js')).text).toBe(
    WEB_APP['src/session.js'],
  );
});
