/** Saves with each history entry how many results are shown, so that Back can return to a distant hit. */
import { useEffect } from 'react';
import { holdsText } from '../../client/address';
import { tidemark } from '../../client/page-api';
import { isAsLoaded, searchScope, type View, view } from '../../client/view';
import { keep, recall } from '../../client/visits';
import { quickHash } from '../../core/hash';
import type { Hit } from '../../engine/api';
import { useVisitState } from '../controls/visit-hooks';

const MAX_OPEN_HIT_RANK = 1000;

export interface Extent {
  limit: number;
  weak: boolean;
  /** The files that show all their hits, and the hits that show all their lines. */
  unfolded: string[];
}

const FIRST_PAGE: Extent = { limit: 20, weak: false, unfolded: [] };

/** Subjects are stored with each history entry, so a text is hashed. */
export const subjectOf = ({ q, mode, readAs }: Pick<View, 'q' | 'mode' | 'readAs'>): string =>
  `${mode}${readAs ?? ''} ${holdsText({ q, readAs }) ? quickHash(q) : q}`;

export const isOpenIn = (shown: View, { repoId, path, startLine }: Hit): boolean =>
  shown.in === repoId && shown.file === path && shown.lines?.[0] === startLine;

export function useExtent(subject: string): Extent {
  // A failure is ignored here, since the main search reports it.
  useEffect(() => void reachOpenHit().catch(() => {}), []);
  return useVisitState<Extent>('extent', subject)[0] ?? FIRST_PAGE;
}

export function extend(change: (extent: Extent) => Partial<Extent>): void {
  const subject = subjectOf(view.get());
  const before = recall<Extent>('extent', subject) ?? FIRST_PAGE;
  keep('extent', subject, { ...before, ...change(before) });
}

/** A URL opened in a new tab has no saved limit, so this raises the limit until the open hit is listed. */
async function reachOpenHit(): Promise<void> {
  const shown = view.get();
  if (!isAsLoaded() || !shown.lines || recall('results', subjectOf(shown))) return;
  const { hits } = await tidemark.search(shown.q, {
    mode: shown.mode,
    readAs: shown.readAs,
    ...searchScope(shown),
    limit: MAX_OPEN_HIT_RANK,
  });
  const place = hits.findIndex((hit) => isOpenIn(shown, hit));
  if (place >= FIRST_PAGE.limit && isAsLoaded()) extend(() => ({ limit: place + FIRST_PAGE.limit }));
}
