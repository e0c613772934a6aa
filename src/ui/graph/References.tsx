import type { ReactNode } from 'react';
import { groupBy } from '../../core/collections';
import { groupOf, UNLINKED_GROUPS } from '../../core/graph/unlinked';
import { counted, grouped } from '../../core/wording';
import type { Uses } from '../../engine/api';
import { Paged } from '../controls/Paged';
import { PlaceLink } from './PlaceLink';

const REASON_TITLES: Record<(typeof UNLINKED_GROUPS)[number], string> = {
  override: 'Overrides and their uses, to rename with it',
  ambiguous: 'Could be this or a namesake',
  'not-parsed': 'In text that is not parsed',
  'other-symbol': 'Of another symbol',
  string: 'In strings',
  comment: 'In comments',
};

const count = (items: readonly unknown[]): string => grouped(items.length);

export function ReferenceCounts({ uses: { references, unlinked } }: { uses: Uses }): ReactNode {
  const likely = references.filter(({ resolved }) => !resolved);
  return (
    <span className="dim clipped">
      {grouped(references.length - likely.length)} certain, {count(likely)} likely,{' '}
      {counted(unlinked.length, 'other line')}
    </span>
  );
}

/** Lists every line that has the name, in three groups: certain, likely and other. */
export function References({ repoId, uses: { references, unlinked } }: { repoId: string; uses: Uses }): ReactNode {
  if (references.length + unlinked.length === 0) return <p className="dim">No other indexed line has this name.</p>;
  const list = (lines: readonly { path: string; line: number; column?: number; text?: string }[]): ReactNode => (
    <Paged items={lines}>
      {(line) => (
        <li key={`${line.path} ${line.line} ${line.column}`}>
          <PlaceLink repoId={repoId} place={{ name: '', kind: 'line', ...line }} badge="" />
        </li>
      )}
    </Paged>
  );
  const linked = groupBy(references, ({ resolved }) => (resolved ? 'Certain' : 'Likely'));
  const others = groupBy(unlinked, groupOf);
  return (
    <>
      {(['Certain', 'Likely'] as const).map((title) => (
        <section key={title} aria-label={title}>
          <h4>
            {title} <span className="dim">{count(linked.get(title) ?? [])}</span>
          </h4>
          {list(linked.get(title) ?? [])}
        </section>
      ))}
      <section aria-label="Other lines with this name">
        <h4>
          Other lines with this name <span className="dim">{count(unlinked)}</span>
        </h4>
        {UNLINKED_GROUPS.filter((why) => others.has(why)).map((why) => (
          <details key={why} open={why === 'override' || why === 'ambiguous' || references.length === 0}>
            <summary>
              {REASON_TITLES[why]} <span className="dim">{count(others.get(why) ?? [])}</span>
            </summary>
            {list(others.get(why) ?? [])}
          </details>
        ))}
      </section>
    </>
  );
}
