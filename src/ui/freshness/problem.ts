import { isOnTeam } from '../../client/host';
import type { Failure } from '../../core/errors';
import type { Repo } from '../../engine/api';

/** What now stands between a repo and its source. */
export function problemOf({ index, lastBuild, updateError, freshness }: Repo): Failure | undefined {
  return index ? (updateError ?? freshness.error) : lastBuild?.error;
}

/** At the user's wish. */
export function canBeChecked({ index, source }: Repo): boolean {
  return !isOnTeam && index !== null && ['remote', 'folder', 'revision', 'sample'].includes(source.kind);
}
