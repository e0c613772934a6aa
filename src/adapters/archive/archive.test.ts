import { readFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import { TextReader, Uint8ArrayWriter, ZipWriter } from '@zip.js/zip.js';
import fc from 'fast-check';
import { packTar } from 'modern-tar';
import { describe, expect, test, vi } from 'vitest';
import { anyDamage, withoutHugeAllocations } from '../../../e2e/support/damage';
import { startEngine } from '../../../e2e/support/engine';
import { TestRepo, tempFolder } from '../../../e2e/support/git';
import { messagesOf } from '../../../e2e/support/notes';
import { WEB_APP } from '../../../e2e/support/samples';
import { unpackArchive } from './archive';

const pack = {
  async zip(files) {
    const writer = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false, lastModDate: new Date(2026, 0, 1) });
    for (const [name, text] of Object.entries(files)) await writer.add(name, new TextReader(String(text)));
    return writer.close();
  },
  'tar.gz': async (files) =>
    gzipSync(
      await packTar(Object.entries(files).map(([name, body]) => ({ header: { name, size: body.length }, body }))),
    ),
};
const refusal = (bytes) =>
  unpackArchive(new Blob([bytes]), 'app').then(
    () => 'accepted',
    ({ code, message }) => `${code}: ${message}`,
  );

describe.each(['zip', 'tar.gz'])('a %s', (format) => {
  const exported = (source, top) => {
    const path = `${tempFolder()}/${top}.${format}`;
    source.git('archive', `--prefix=${top}/`, '-o', path, 'HEAD');
    return new File([readFileSync(path)], `${top}.${format}`);
  };

  test('from a code host equals its folder, and a newer one updates it by the difference', async () => {
    const source = new TestRepo(WEB_APP);
    const { engine, settled, addFolder, searcher } = await startEngine();
    const add = async (top) => settled((await engine.addLocal({ kind: 'archive', file: exported(source, top) })).id);
    const first = await add('shop-1.0');
    expect(first).toMatchObject({
      name: 'shop',
      index: { commit: source.head },
      freshness: { state: 'no-history', isStale: null },
    });
    source.commit({ 'src/crypto.js': 'export const hmac = 1;' });
    const second = await add('shop-1.1');
    expect(second).toMatchObject({ id: first.id, lastBuild: { parsedFiles: 1 } });
    expect((await addFolder(source.dir)).index.merkleRoot).toBe(second.index.merkleRoot);

    vi.setSystemTime(Date.now() + 25 * 3_600_000);
    expect(messagesOf((await searcher.search('hmac', { repoId: first.id })).notes).join()).toMatch(
      /1 day ago and may be out of date/,
    );
    vi.useRealTimers();
  });

  test('is opened or refused after any damage', async () => {
    const whole = await pack[format]({ 'a/one.js': WEB_APP['src/session.js'], 'a/two.md': WEB_APP['README.md'] });
    // A .tar.gz is damaged under its gzip, whose checksum would catch everything.
    const damaged = format === 'zip' ? anyDamage(whole) : anyDamage(gunzipSync(whole)).map((tar) => gzipSync(tar));
    const isHandled = async (bytes) => /^(accepted|bad-archive|too-large)/.test(await refusal(bytes));
    await withoutHugeAllocations(() => fc.assert(fc.asyncProperty(damaged, isHandled), { seed: 1, numRuns: 300 }));
  });

  test('that is cut, corrupt or points outside itself is refused', async () => {
    const whole = await pack[format]({ 'a/one.txt': crypto.randomUUID().repeat(9) + JSON.stringify(WEB_APP) });
    expect(await refusal(whole)).toBe('accepted');
    expect(await refusal(whole.subarray(0, -6))).toMatch(/^bad-archive.*cut short or corrupt/);
    expect(await refusal(whole.with(200, whole[200] ^ 8))).toMatch(/^bad-archive.*cut short or corrupt/);
    for (const name of ['../up.txt', '/etc/x', 'a/../../b'])
      expect(await refusal(await pack[format]({ [name]: 'x' }))).toMatch(/points outside/);
  });
});

test('an archive that says it unpacks past the limit is refused before it is unpacked', async () => {
  const zip = Buffer.from(await pack.zip({ 'a.txt': 'a' }));
  zip.writeUInt32LE(2 ** 31, zip.indexOf('PK\x01\x02') + 24);
  expect(await refusal(zip)).toMatch(/^too-large.*1 GB/);
  expect(await refusal('plain text')).toMatch(/neither a .zip nor a .tar.gz/);
});
