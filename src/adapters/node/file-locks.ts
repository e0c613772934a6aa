/** Locks across processes, shared ones too. A holder is a file named by its process, so a process that dies holds nothing. */
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { uptime } from 'node:os';
import { join } from 'node:path';
import { sleep } from '../../core/async';
import type { Locks } from '../../engine/ports';
import { processLocks } from './in-process';

let claims = 0;

/** On Linux. It tells a process from a later one with its id, as in a restarted container, and is empty for a zombie. */
function startTimeOf(processId: number): string {
  const [state, ...fields] = readFileSync(`/proc/${processId}/stat`, 'utf8').replace(/.*\) /s, '').split(' ');
  return state === 'Z' ? '' : fields[18];
}

const OWN_START_TIME = existsSync('/proc/self/stat') ? startTimeOf(process.pid) : '';

function isHeld(path: string, processId: number): boolean {
  try {
    process.kill(processId, 0);
    const startTime = readFileSync(path, 'utf8');
    if (startTime && startTime !== startTimeOf(processId)) return false;
    // After a restart, another process can have the same id.
    return statSync(path).mtimeMs > Date.now() - uptime() * 1000;
  } catch {
    return false;
  }
}

export function fileLocks(folder: string): Locks {
  const inProcess = processLocks();
  /** Claims first and looks afterwards, so two rivals cannot both miss each other. Returns how to release it. */
  const claim = (name: string, mode: string): (() => void) | undefined => {
    const holders = join(folder, encodeURIComponent(name));
    const own = `${process.pid}.${++claims}.${mode}`;
    const release = (): void => rmSync(join(holders, own), { force: true });
    mkdirSync(holders, { recursive: true });
    writeFileSync(join(holders, own), OWN_START_TIME);
    const rivals = readdirSync(holders).filter(
      (other) => other !== own && (mode === 'exclusive' || other.endsWith('exclusive')),
    );
    const living = rivals.filter(
      (other) =>
        isHeld(join(holders, other), Number.parseInt(other, 10)) || rmSync(join(holders, other), { force: true }),
    );
    if (living.length === 0) return release;
    release();
    return undefined;
  };
  return {
    hold: (name, mode, work, signal) =>
      inProcess.hold(name, mode, async () => {
        for (;;) {
          signal?.throwIfAborted();
          const release = claim(name, mode);
          if (release) return work().finally(release);
          await sleep(10 + 60 * Math.random());
        }
      }),
    holdIfFree: (name, work) =>
      inProcess.holdIfFree(name, async () => {
        const release = claim(name, 'exclusive');
        if (release) await work().finally(release);
      }),
  };
}
