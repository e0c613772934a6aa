import type { PromiseFsClient } from 'isomorphic-git';

/**
 * An in-memory git directory for one `fetch` of isomorphic-git. It tells `fetch` which commits are stored, and discards
 * every write: `fetch` moves its refs before the pack has arrived, so they cannot be trusted.
 */
export class FetchGitdir {
  static readonly PATH = '/fetch';
  readonly fs: PromiseFsClient;

  constructor(have: readonly string[], shallow: readonly string[]) {
    const files = new Map([
      ['shallow', shallow.map((id) => `${id}\n`).join('')],
      ['packed-refs', have.map((id) => `${id} refs/have/${id}\n`).join('')],
      ...have.map((id) => [`objects/${id.slice(0, 2)}/${id.slice(2)}`, ''] as const),
    ]);
    const missing = (): Promise<never> => Promise.reject(Object.assign(new Error('no such file'), { code: 'ENOENT' }));
    const read = async (path = ''): Promise<string> => files.get(path.slice(FetchGitdir.PATH.length + 1)) ?? missing();
    const stat = (path: string): Promise<object> => read(path).then(() => ({ isDirectory: () => false }));
    const nothing = async (): Promise<void> => {};
    this.fs = {
      promises: {
        readFile: read,
        writeFile: nothing,
        stat,
        lstat: stat,
        readdir: async () => [],
        mkdir: nothing,
        rmdir: nothing,
        unlink: nothing,
        readlink: missing,
        symlink: nothing,
      },
    };
  }
}
