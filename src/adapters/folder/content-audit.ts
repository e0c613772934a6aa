/**
 * Finds edits that keep a file's size and time, which are all that a browser reports. Their change event may be
 * dropped, or happen while no tab is open. Re-reading takes four times as long as a scan, so it runs in the background.
 */

import { blobIdOf } from '../../core/object-id';
import type { RepoPath } from '../../core/paths';
import type { FileIds } from './file-ids';
import type { Folder } from './folder';

/** Audits take at most this share of the time. */
const TIME_SHARE = 0.01;

export class ContentAudit {
  readonly #folder: Folder;
  readonly #ids: FileIds;
  readonly #onChange: (path: RepoPath) => void;
  #nextRunAt = 0;
  #isStopped = false;

  constructor(folder: Folder, ids: FileIds, onChange: (path: RepoPath) => void) {
    this.#folder = folder;
    this.#ids = ids;
    this.#onChange = onChange;
  }

  /** Does nothing if an audit is running, or if one has ended too recently and the user has not asked for this one. */
  async run(paths: readonly RepoPath[], isAsked: boolean): Promise<void> {
    const began = Date.now();
    if (this.#nextRunAt === Number.POSITIVE_INFINITY || (began < this.#nextRunAt && !isAsked)) return;
    this.#nextRunAt = Number.POSITIVE_INFINITY;
    for (const path of paths) {
      // The next scan reports any file that cannot be read now.
      const differs = await this.#differs(path).catch(() => false);
      if (this.#isStopped) return;
      if (differs) this.#onChange(path);
    }
    this.#nextRunAt = began + (Date.now() - began) / TIME_SHARE;
  }

  stop(): void {
    this.#isStopped = true;
  }

  async #differs(path: RepoPath): Promise<boolean> {
    const [file, known] = [await this.#folder.open(path), this.#ids.stats.get(path)];
    return file !== undefined && file.size === known?.size && (await blobIdOf(await file.read())) !== known.blob;
  }
}
