import { createTarDecoder } from 'modern-tar';
import { tidyPath } from '../../core/paths';
import type { ArchiveReader } from './reader';

/** Turns a hard link's target, which is relative to the archive's root, into a relative symlink target. */
function asSymlink(name: string, linked: string): string {
  const [from, to] = [name, linked].map((path) => tidyPath(path).split('/'));
  const shared = from.length > 1 && from[0] === to[0] ? 1 : 0;
  return '../'.repeat(from.length - 1 - shared) + to.slice(shared).join('/');
}

export const readTarGz: ArchiveReader = async (file, admit) => {
  const contents = new Map<string, Uint8Array<ArrayBuffer>>();
  const decoder = createTarDecoder({ strict: true });
  let comment = '';
  const collect = async (): Promise<void> => {
    // WebKit does not support `for await` on a ReadableStream.
    const entries = decoder.readable.getReader();
    for (let next = await entries.read(); !next.done; next = await entries.read()) {
      const { header, body } = next.value;
      comment ||= header.pax?.comment ?? '';
      const kind =
        header.type === 'file' ? 'file' : header.type === 'symlink' || header.type === 'link' ? 'symlink' : 'folder';
      const target = header.type === 'link' ? asSymlink(header.name, header.linkname ?? '') : header.linkname;
      if (admit({ name: header.name, size: header.size, modified: header.mtime, kind, target }))
        contents.set(header.name, new Uint8Array(await new Response(body).arrayBuffer()));
      else await body.cancel();
    }
  };
  // Both are awaited, since gzip's checksum comes after the last entry.
  await Promise.all([collect(), file.stream().pipeThrough(new DecompressionStream('gzip')).pipeTo(decoder.writable)]);
  return { contents, comment };
};
