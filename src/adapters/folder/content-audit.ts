/**
 * A browser tells only a file's size and time, and an edit can keep both. Its event may be dropped, or come while no tab is
 * open, so such an edit is found by reading the files again. That takes four times as long as a scan, and runs beside it.
 */
import type { RepoPath } from '../../core/paths';
import { blobIdOf } from '../git/object-id';
import type { FileIds } from './file-ids';
import type { Folder } from './folder';

/** Audits take at most this share of the time. */
const TIME_SHARE = 0.01;

export class ContentAudit {
  readonly #folder: Folder;
  readonly #ids: FileIds;
  readonly #onChange: (path: RepoPath) => void;
  #restsUntil = 0;
  #isStopped = false;

  constructor(folder: Folder, ids: FileIds, onChange: (path: RepoPath) => void) {
    this.#folder = folder;
    this.#ids = ids;
    this.#onChange = onChange;
  }

  /** Does nothing while one is running, or too soon after. */
  async run(paths: readonly RepoPath[]): Promise<void> {
    const began = Date.now();
    if (began < this.#restsUntil) return;
    this.#restsUntil = Number.POSITIVE_INFINITY;
    for (const path of paths) {
      // A file that cannot be read now is the next scan's to report.
      const differs = await this.#differs(path).catch(() => false);
      if (this.#isStopped) return;
      if (differs) this.#onChange(path);
    }
    this.#restsUntil = began + (Date.now() - began) / TIME_SHARE;
  }

  stop(): void {
    this.#isStopped = true;
  }

  async #differs(path: RepoPath): Promise<boolean> {
    const [file, known] = [await this.#folder.open(path), this.#ids.stats.get(path)];
    return file !== undefined && file.size === known?.size && (await blobIdOf(await file.read())) !== known.blob;
  }
}
