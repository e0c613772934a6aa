import { ArrowDown, ArrowUp, Check, CircleHelp, GitFork, type LucideIcon, Pencil, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import * as state from '../../client/state';
import { counted } from '../../core/wording';
import type { Freshness, Repo } from '../../engine/api';
import { useObserved } from '../controls/hooks';

function wordsFor({ state, commitsAhead, commitsBehind, changedFiles }: Freshness): [LucideIcon, string] {
  if (state === 'current' || state === 'no-history') {
    if (changedFiles === null) return [CircleHelp, 'Cannot be checked'];
    return changedFiles > 0 ? [Pencil, `${counted(changedFiles, 'file')} changed`] : [Check, 'Up to date'];
  }
  if (state === 'behind') return [ArrowDown, `${counted(commitsBehind ?? 0, 'commit')} behind`];
  if (state === 'ahead') return [ArrowUp, `${counted(commitsAhead ?? 0, 'commit')} ahead`];
  if (state === 'diverged') return [GitFork, `${commitsBehind} behind, ${commitsAhead} ahead`];
  return [CircleHelp, 'Freshness unknown'];
}

function toneOf({ state, isStale, commitsBehind }: Freshness, urgentAfter: number): string {
  if (isStale) return (commitsBehind ?? 0) > urgentAfter ? 'bad' : 'warn';
  return state === 'unknown' || isStale === null ? '' : 'good';
}

export function FreshnessBadge({ repo: { freshness }, onClick }: { repo: Repo; onClick(): void }): ReactNode {
  const [Icon, words] = wordsFor(freshness);
  const tone = toneOf(freshness, useObserved(state.preferences)?.urgentAfterCommits ?? Number.POSITIVE_INFINITY);
  return (
    <button type="button" className={`badge ${tone}`} title={freshness.hint ?? 'Show details'} onClick={onClick}>
      {tone === 'bad' ? <TriangleAlert size={13} aria-label="Far behind" /> : <Icon size={13} />}
      {words}
    </button>
  );
}
