/** Gets files back from an index of an earlier recipe, so that analysing them again needs no download. */
import { utf8ToBytes } from '@noble/hashes/utils.js';
import { blobIdOf } from '../../core/object-id';
import type { StoredDoc } from '../../core/segment/reader';
import type { BlobId } from '../../core/snapshot/merkle';
import type { Needs } from '../context';
import type { SourceTree } from '../ports';
import { unlessDamaged } from '../storage/read';
import type { LiveIndex } from '../storage/records';

/** Wraps a tree so that a file is read from the index if its stored text reproduces the blob's exact bytes. */
export async function withStoredFiles(
  { catalog, reader }: Needs<'catalog' | 'reader'>,
  tree: SourceTree,
  index: LiveIndex,
): Promise<SourceTree> {
  const bytesOf = async (blob: BlobId, doc: StoredDoc): Promise<Uint8Array | undefined> => {
    const text = (await reader.text(doc).catch(unlessDamaged)) ?? '';
    const forms = [text, text.replaceAll('\n', '\r\n')].flatMap((form) => [form, `\ufeff${form}`]);
    for (const bytes of forms.map((form) => utf8ToBytes(form))) if ((await blobIdOf(bytes)) === blob) return bytes;
    return undefined;
  };
  const stored = new Map<BlobId, StoredDoc>();
  for (const { blob, doc } of (await catalog.filesOf(index).catch(unlessDamaged)) ?? [])
    if (await bytesOf(blob, doc)) stored.set(blob, doc);
  return {
    ...tree,
    expect: (files) => tree.expect?.(files.filter(({ blob }) => !stored.has(blob))) ?? [],
    async read(file) {
      const doc = stored.get(file.blob);
      return (doc && (await bytesOf(file.blob, doc))) ?? tree.read(file);
    },
  };
}
