import { ArrowDown, ArrowUp, Check, CircleHelp, GitFork, type LucideIcon, Pencil, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import * as state from '../../client/state';
import { navigate } from '../../client/view';
import { clockTime, counted, staleness } from '../../core/wording';
import type { Freshness, Repo } from '../../engine/api';
import { showRepo } from '../app/linked-dialogs';
import { Ago } from '../controls/Ago';
import { useObserved } from '../controls/hooks';
import { missingView } from '../history/links';
import { rememberedGap } from './remembered-gap';

const ICONS: Partial<Record<Freshness['state'], LucideIcon>> = { behind: ArrowDown, ahead: ArrowUp, diverged: GitFork };

function wordsFor(freshness: Freshness): [LucideIcon, string] {
  const { state, changedFiles, isPartial } = freshness;
  if (state === 'unknown') {
    const remembered = rememberedGap(freshness);
    return [CircleHelp, (remembered && staleness(remembered)) ?? 'Freshness unknown'];
  }
  if (state === 'current' && isPartial) return [ArrowDown, `${counted(changedFiles ?? 0, 'file')} missing`];
  const gap = staleness(freshness);
  if (gap) return [ICONS[state] ?? Pencil, gap];
  return changedFiles === null ? [CircleHelp, 'Cannot be checked'] : [Check, 'Up to date'];
}

function toneOf(freshness: Freshness, urgentAfter: number): string {
  const { changedFiles, commitsBehind } = rememberedGap(freshness) ?? freshness;
  if (changedFiles) return (commitsBehind ?? 0) > urgentAfter ? 'bad' : 'warn';
  return freshness.state === 'unknown' || changedFiles === null ? '' : 'good';
}

/** With `isBrief`, only the icon and count are visible. The words remain for the tooltip and screen readers. */
export function FreshnessBadge({ repo, isBrief }: { repo: Repo; isBrief?: boolean }): ReactNode {
  const { freshness } = repo;
  const [Icon, words] = wordsFor(freshness);
  const tone = toneOf(freshness, useObserved(state.preferences)?.urgentAfterCommits ?? Number.POSITIVE_INFINITY);
  const asOf = rememberedGap(freshness)?.checkedAt;
  const missing = missingView(repo);
  return (
    <span className="freshness">
      <button
        type="button"
        className={`badge ${tone}`}
        title={[freshness.hint ?? words, freshness.checkedAt && `Checked ${clockTime(freshness.checkedAt)}`]
          .filter(Boolean)
          .join('\n')}
        onClick={() => (missing ? navigate(missing) : showRepo(repo.id, 'Freshness'))}
      >
        {tone === 'bad' ? <TriangleAlert size={13} aria-label="Far behind" /> : <Icon size={13} />}
        {isBrief && <span aria-hidden>{/^[\d,]+/.exec(words)?.[0]}</span>}
        <span className={isBrief ? 'unseen' : undefined}>{words}</span>
      </button>
      {asOf && !isBrief && (
        <span className="dim">
          as of <Ago time={asOf} />
        </span>
      )}
    </span>
  );
}
