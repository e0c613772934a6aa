/**
 * Turns a folder's change events into scans. Chromium drops events without saying so, above all around renamed folders,
 * so an event only makes an update sooner: every run of events ends in a scan of all files.
 */
import type { RepoPath } from '../../core/paths';
import type { Folder, FolderChange } from './folder';

/** More changes than this without a pause are taken for a bulk operation, such as a branch switch. */
const BURST = 8;
const QUIET_AFTER_BURST_MS = 500;
const QUIET_AFTER_SAVE_MS = 2000;
/** The scans that follow single saves take at most this share of the time. */
const SCAN_SHARE = 0.05;
const POLL_MS = 2000;
const GIT_STATE =
  /(^|\/)\.git\/(.*\/)?(HEAD$|index$|packed-refs$|refs\/|reftable\/|info\/exclude$|MERGE_HEAD$|rebase-)/;

export interface Watched {
  /** Whether a scan lists the path, or the folder that holds it. */
  covers(path: RepoPath): boolean;
  isFolder(path: RepoPath): boolean;
  /** Makes the next scan look at the path again; '' for everything. */
  forget(path: RepoPath): void;
  lastFullScanMs(): number;
  onChange(): void;
}

export class FolderWatch {
  readonly #folder: Folder;
  readonly #watched: Watched;
  #disconnect: (() => void) | undefined;
  #changes = 0;
  #isBulkChange = false;
  #headStamp: string | undefined;
  #isStopped = false;
  #quietTimer: ReturnType<typeof setTimeout> | undefined;
  #pollTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(folder: Folder, watched: Watched) {
    this.#folder = folder;
    this.#watched = watched;
    void this.#poll();
  }

  /** Whether a scan may look at the reported paths alone. */
  get isTrusted(): boolean {
    return this.#disconnect !== undefined;
  }

  stop(): void {
    this.#isStopped = true;
    clearTimeout(this.#quietTimer);
    clearTimeout(this.#pollTimer);
    this.#stopObserving();
  }

  report({ path, isFolder }: FolderChange): void {
    if (this.#isStopped) return;
    const watched = this.#watched;
    if (GIT_STATE.test(path)) watched.onChange();
    // Events for paths that are not indexed can make the browser drop others, so they too schedule a full scan.
    if (/(^|\/)\.git\//.test(path) || !watched.covers(path)) return this.#scanLater(false);
    this.#isBulkChange ||= isFolder || watched.isFolder(path) || ++this.#changes > BURST;
    watched.forget(path);
    if (this.#isBulkChange) watched.forget('');
    watched.onChange();
    this.#scanLater(true);
  }

  #scanLater(mayPostpone: boolean): void {
    if (this.#quietTimer && !mayPostpone) return;
    clearTimeout(this.#quietTimer);
    const afterSave = Math.max(QUIET_AFTER_SAVE_MS, this.#watched.lastFullScanMs() / SCAN_SHARE);
    this.#quietTimer = setTimeout(
      async () => {
        const wasBulkChange = this.#isBulkChange;
        [this.#changes, this.#isBulkChange, this.#quietTimer] = [0, false, undefined];
        // The observer is restarted, because it may have missed a folder that was created or moved meanwhile.
        if (wasBulkChange) await this.#observe();
        this.#rescan();
      },
      this.#isBulkChange ? QUIET_AFTER_BURST_MS : afterSave,
    );
  }

  /** Polls for what events miss: a lost folder that has returned, or a branch switch whose events were all dropped. */
  async #poll(): Promise<void> {
    const stamp = await this.#readHeadStamp();
    const hasMoved = this.#headStamp !== undefined && stamp !== this.#headStamp;
    this.#headStamp = stamp;
    if (hasMoved) this.report({ path: '', isFolder: true });
    else if (!this.#disconnect && (await this.#observe())) this.#rescan();
    if (!this.#isStopped) this.#pollTimer = setTimeout(() => void this.#poll(), POLL_MS);
  }

  async #readHeadStamp(): Promise<string> {
    const files = ['.git/HEAD', '.git/logs/HEAD'].map((path) => this.#folder.open(path).catch(() => undefined));
    return (await Promise.all(files)).map((file) => file?.modified).join();
  }

  async #observe(): Promise<boolean> {
    this.#stopObserving();
    const onLost = (): void => {
      this.#stopObserving();
      this.report({ path: '', isFolder: true });
    };
    const disconnect = await this.#folder.watch?.((change) => this.report(change), onLost).catch(() => undefined);
    if (this.#isStopped || this.#disconnect) disconnect?.();
    else this.#disconnect = disconnect;
    return disconnect !== undefined;
  }

  #stopObserving(): void {
    this.#disconnect?.();
    this.#disconnect = undefined;
  }

  #rescan(): void {
    if (this.#isStopped) return;
    this.#watched.forget('');
    this.#watched.onChange();
  }
}
