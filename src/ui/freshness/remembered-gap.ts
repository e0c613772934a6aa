import { staleness } from '../../core/wording';
import type { Freshness } from '../../engine/api';

/** A gap that was last known stays on show. That it was up to date does not, since that may no longer hold. */
export function rememberedGap({ state, changedFiles, lastKnown }: Freshness): Freshness['lastKnown'] {
  return state === 'unknown' && changedFiles === null && lastKnown && staleness(lastKnown) ? lastKnown : undefined;
}
