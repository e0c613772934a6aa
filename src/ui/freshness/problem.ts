import type { Failure } from '../../core/errors';
import type { Repo } from '../../engine/api';

/** What now stands between a repo and its source. */
export function problemOf({ index, lastBuild, updateError, freshness }: Repo): Failure | undefined {
  return index ? (updateError ?? freshness.error) : lastBuild?.error;
}

export function canBeChecked({ index, source }: Repo): boolean {
  return index !== null && ['remote', 'folder', 'revision', 'sample'].includes(source.kind);
}
