import { createTarDecoder } from 'modern-tar';
import type { ArchiveReader } from './archive';

export const readTarGz: ArchiveReader = async (file, admit) => {
  const contents = new Map<string, Uint8Array<ArrayBuffer>>();
  const decoder = createTarDecoder({ strict: true });
  let comment = '';
  const collect = async (): Promise<void> => {
    // WebKit cannot loop over a stream.
    const entries = decoder.readable.getReader();
    for (let next = await entries.read(); !next.done; next = await entries.read()) {
      const { header, body } = next.value;
      comment ||= header.pax?.comment ?? '';
      const kind =
        header.type === 'file' ? 'file' : header.type === 'symlink' || header.type === 'link' ? 'symlink' : 'folder';
      if (admit({ name: header.name, size: header.size, modified: header.mtime, kind }))
        contents.set(header.name, new Uint8Array(await new Response(body).arrayBuffer()));
      else await body.cancel();
    }
  };
  // Both are awaited, since gzip's checksum comes after the last entry.
  await Promise.all([collect(), file.stream().pipeThrough(new DecompressionStream('gzip')).pipeTo(decoder.writable)]);
  return { contents, comment };
};
