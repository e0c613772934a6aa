/** Reads records that must exist, and throws 'storage-damaged' if one is missing. */
import { ignoringCodes, TidemarkError } from '../../core/errors';
import type { Preferences } from '../api';
import type { Store } from '../ports';
import type { Records, RecordTable } from './records';

export function damaged(): TidemarkError {
  return new TidemarkError('storage-damaged', 'A part of the index is missing from storage. An update repairs it.');
}

export const unlessDamaged = ignoringCodes('storage-damaged');

export async function readRecord<T extends RecordTable>(store: Store, table: T, key: string): Promise<Records[T]> {
  const record = await store.get(table, key);
  if (!record) throw damaged();
  return record;
}

export async function readRecords<T extends RecordTable>(
  store: Store,
  table: T,
  keys: readonly string[],
): Promise<Records[T][]> {
  return (await store.getMany(table, keys)).map((record) => {
    if (!record) throw damaged();
    return record;
  });
}

const DEFAULT_PREFERENCES: Preferences = {
  gitProxy: '',
  trustedRelay: '',
  cardsPaused: false,
  exclude: [],
  urgentAfterCommits: 50,
};

export async function readPreferences(store: Store): Promise<Preferences> {
  return { ...DEFAULT_PREFERENCES, ...(await store.get('preferences', 'all')) };
}
