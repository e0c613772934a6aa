/**
 * Proves that a thread's watchers have caught up. On Linux they all share one ordered queue of events, so once the event
 * for a new marker file has come, so has every earlier one. The markers lie in the cache, and not in a user's folder.
 */
import { mkdirSync, readFileSync, rmSync, watch, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const TIMEOUT_MS = 250;

export class Markers {
  /** Counts the events of all the thread's watchers. */
  events = 0;
  /** Node does not report a queue that overflows. That takes more events than this. */
  readonly safeEvents: number;
  readonly #folder: string;
  readonly #waiting = new Map<string | null, (hasCome: boolean) => void>();
  #last = 0;

  /** Undefined on a system whose watchers give no such proof. */
  static open(folder: string): Markers | undefined {
    try {
      return process.platform === 'linux' ? new Markers(folder) : undefined;
    } catch {
      return undefined;
    }
  }

  private constructor(folder: string) {
    this.#folder = folder;
    this.safeEvents = Number(readFileSync('/proc/sys/fs/inotify/max_queued_events', 'utf8')) / 2;
    mkdirSync(folder, { recursive: true });
    watch(folder, { persistent: false }, (_, name) => {
      this.events++;
      this.#waiting.get(name)?.(true);
    }).on('error', () => {});
  }

  /** Resolves with false if the marker cannot be written, or its event does not come. */
  catchUp(): Promise<boolean> {
    const name = `${process.pid}.${++this.#last}`;
    let timer: ReturnType<typeof setTimeout>;
    return new Promise<boolean>((resolve) => {
      this.#waiting.set(name, resolve);
      timer = setTimeout(resolve, TIMEOUT_MS, false);
      writeFileSync(join(this.#folder, name), '');
      rmSync(join(this.#folder, name));
    })
      .catch(() => false)
      .finally(() => {
        clearTimeout(timer);
        this.#waiting.delete(name);
      });
  }
}
