import { ArrowDown, ArrowUp, Check, CircleHelp, GitFork, type LucideIcon, Pencil, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import * as state from '../../client/state';
import { navigate } from '../../client/view';
import { clockTime } from '../../core/wording';
import type { Freshness, Repo } from '../../engine/api';
import { showRepo } from '../app/linked-dialogs';
import { Ago } from '../controls/Ago';
import { useObserved } from '../controls/hooks';
import { missingView } from '../history/links';

const GAP_ICONS: Partial<Record<Freshness['state'], LucideIcon>> = {
  behind: ArrowDown,
  ahead: ArrowUp,
  diverged: GitFork,
};

function iconOf({ state, verdict, isPartial }: Freshness): LucideIcon {
  return GAP_ICONS[state] ?? { current: Check, stale: isPartial ? ArrowDown : Pencil, unknown: CircleHelp }[verdict];
}

function toneOf(freshness: Freshness, urgentAfter: number): string {
  const { changedFiles, commitsBehind } = freshness.rememberedGap ?? freshness;
  if (changedFiles) return (commitsBehind ?? 0) > urgentAfter ? 'bad' : 'warn';
  return freshness.verdict === 'current' ? 'good' : '';
}

/** With `isBrief`, only the icon and count are visible. The words remain for the tooltip and screen readers. */
export function FreshnessBadge({ repo, isBrief }: { repo: Repo; isBrief?: boolean }): ReactNode {
  const { freshness } = repo;
  const Icon = iconOf(freshness);
  const tone = toneOf(freshness, useObserved(state.preferences)?.urgentAfterCommits ?? Number.POSITIVE_INFINITY);
  const asOf = freshness.rememberedGap?.checkedAt;
  const missing = missingView(repo);
  return (
    <span className="freshness">
      <button
        type="button"
        className={`badge ${tone}`}
        title={[freshness.hint ?? freshness.label, freshness.checkedAt && `Checked ${clockTime(freshness.checkedAt)}`]
          .filter(Boolean)
          .join('\n')}
        onClick={() => (missing ? navigate(missing) : showRepo(repo.id, 'Freshness'))}
      >
        {tone === 'bad' ? <TriangleAlert size={13} aria-label="Far behind" /> : <Icon size={13} />}
        {isBrief && <span aria-hidden>{/^[\d,]+/.exec(freshness.label)?.[0]}</span>}
        <span className={isBrief ? 'unseen' : undefined}>{freshness.label}</span>
      </button>
      {asOf && !isBrief && (
        <span className="dim">
          as of <Ago time={asOf} />
        </span>
      )}
    </span>
  );
}
