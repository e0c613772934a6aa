import { isOnTeam } from '../../client/host';
import type { Failure } from '../../core/errors';
import type { Repo } from '../../engine/api';

/** Returns the failure of the repo's last update or check, or of its first build if it has no index. */
export function problemOf({ index, lastBuild, updateError, freshness }: Repo): Failure | undefined {
  return index ? (updateError ?? freshness.error) : lastBuild?.error;
}

/** Whether the user can start a freshness check of this repo. */
export function canBeChecked({ index, source }: Repo): boolean {
  return !isOnTeam && index !== null && ['remote', 'folder', 'revision', 'sample'].includes(source.kind);
}
