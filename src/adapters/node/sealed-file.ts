/** Writes files atomically, and "seals" them with a leading checksum so that damage is detected. */
import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { threadId } from 'node:worker_threads';
import { TidemarkError } from '../../core/errors';
import { CHECKSUM_BYTES, checksum } from './paged-file';

export function storageWriteError(folder: string, cause: unknown): TidemarkError {
  const { code = '', message } = cause as NodeJS.ErrnoException;
  const isFull = /^(ENOSPC|EDQUOT|EFBIG)$/.test(code) || /disk is full|disk I\/O error/.test(message);
  return new TidemarkError(
    isFull ? 'storage-full' : 'storage-unavailable',
    `Cannot write to ${folder} (${code || message}). Free some space, or set XDG_CACHE_HOME.`,
    { cause },
  );
}

export const isDraft = (name: string): boolean => name.endsWith('~');

/** Does not create the parent folder, so that a deleted cache stays deleted. */
export function writeAtomically(path: string, bytes: Uint8Array): void {
  const draft = `${path}.${process.pid}.${threadId}~`;
  try {
    writeFileSync(draft, bytes);
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw storageWriteError(dirname(path), error);
  }
}

/** A damaged file is deleted and reported as missing, because the engine can rebuild missing files. */
export function readOrDiscard<T>(path: string, onDamage: () => void, readIfSound: () => T | undefined): T | undefined {
  try {
    const content = readIfSound();
    if (content) return content;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
  rmSync(path, { force: true });
  onDamage();
  return undefined;
}

export const sealed = (bytes: Uint8Array): Buffer => Buffer.concat([checksum(bytes), bytes]);

/** Strips the checksum, or returns undefined if it does not match. */
export function unsealed(file: Uint8Array): Uint8Array | undefined {
  const bytes = file.subarray(CHECKSUM_BYTES);
  return checksum(bytes).equals(file.subarray(0, CHECKSUM_BYTES)) ? bytes : undefined;
}

export function readSealed(path: string, onDamage: () => void): Uint8Array | undefined {
  return readOrDiscard(path, onDamage, () => unsealed(readFileSync(path)));
}
