import { Uint8ArrayReader, Uint8ArrayWriter, ZipReader } from '@zip.js/zip.js/lib/zip-core-native.js';
import pMap from 'p-map';
import { TidemarkError } from '../../core/errors';
import type { ArchiveReader } from './reader';

export const readZip: ArchiveReader = async (file, admit) => {
  const reader = new ZipReader(new Uint8ArrayReader(new Uint8Array(await file.arrayBuffer())), {
    useWebWorkers: false,
    checkCrc32: true,
  });
  // `admit` validates the names instead, because its message says which entry is at fault.
  const entries = await reader.getEntries({ filenameValidation: 'tolerant' });
  if (entries.some(({ encrypted }) => encrypted)) {
    throw new TidemarkError('bad-archive', 'The archive has a password. Unpack it and open the folder instead.');
  }
  const wanted = entries.filter(({ filename, uncompressedSize, directory, symlink, lastModDate }) =>
    admit({
      name: filename,
      size: uncompressedSize,
      modified: lastModDate,
      kind: directory ? 'folder' : symlink ? 'symlink' : 'file',
    }),
  );
  const contents = new Map<string, Uint8Array<ArrayBuffer>>();
  await pMap(
    wanted,
    async (entry) => entry.directory || contents.set(entry.filename, await entry.getData(new Uint8ArrayWriter())),
    { concurrency: 16 },
  );
  return { contents, comment: new TextDecoder().decode(reader.comment) };
};
