import { staleness } from '../../core/wording';
import type { Freshness } from '../../engine/api';

/** While freshness is unknown, returns the last check if it found a gap. An old "up to date" may no longer hold. */
export function rememberedGap({ state, changedFiles, lastKnown }: Freshness): Freshness['lastKnown'] {
  return state === 'unknown' && changedFiles === null && lastKnown && staleness(lastKnown) ? lastKnown : undefined;
}
