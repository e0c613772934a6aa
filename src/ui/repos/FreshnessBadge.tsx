import { ArrowDown, ArrowUp, Check, CircleHelp, GitFork, type LucideIcon, Pencil } from 'lucide-react';
import type { ReactNode } from 'react';
import { counted } from '../../core/wording';
import type { Freshness, Repo } from '../../engine/api';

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

export function FreshnessBadge({ repo: { freshness } }: { repo: Repo }): ReactNode {
  const [Icon, words] = wordsFor(freshness);
  const tone = freshness.isStale
    ? 'warn'
    : freshness.state === 'unknown' || freshness.isStale === null
      ? 'plain'
      : 'good';
  return (
    <span className={`badge ${tone}`} title={freshness.hint}>
      <Icon size={13} />
      {words}
    </span>
  );
}
