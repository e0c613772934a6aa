import type { ReactNode } from 'react';
import { isOnDaemon } from '../../client/host';
import { view } from '../../client/view';
import { readingOf } from '../../core/query/reading';
import type { WiderSearch } from '../../engine/api';
import { ViewLink } from '../controls/ViewLink';
import { HIDDEN_NAMES } from '../files/hidden-names';

export function NoResults({ wider, hasFolder }: { wider: WiderSearch[] | undefined; hasFolder: boolean }): ReactNode {
  return (
    <div className="stack">
      {wider?.map(({ label, query: q, mode, readAs }) => (
        <ViewLink
          key={label}
          className="link"
          to={{
            q,
            readAs: readingOf(q).readAs === readAs ? undefined : readAs,
            pasted: view.get().pasted,
            ...(mode && { mode }),
          }}
        >
          {label}
        </ViewLink>
      ))}
      {!wider && <p className="dim">Try other words. If a file seems to be missing, its repo’s Files view says why.</p>}
      {!wider && hasFolder && !isOnDaemon && <p className="dim">{HIDDEN_NAMES}</p>}
    </div>
  );
}
