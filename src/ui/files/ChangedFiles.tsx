import type { ReactNode } from 'react';
import type { Delta } from '../../core/snapshot/merkle';
import { Paged } from '../controls/Paged';
import { PathLabel } from '../controls/PathLabel';

export type Change = keyof Delta<unknown>;

const TONES: Record<Change, string> = { added: 'good', modified: 'warn', removed: 'bad' };

export function changesIn<T>(delta: Delta<T>): { change: Change; item: T }[] {
  return (['modified', 'added', 'removed'] as const).flatMap((change) =>
    delta[change].map((item) => ({ change, item })),
  );
}

function ChangeBadge({ change }: { change: Change }): ReactNode {
  return <span className={`badge ${TONES[change]}`}>{change}</span>;
}

export function ChangedFiles({ files }: { files: Delta<string> }): ReactNode {
  return (
    <Paged items={changesIn(files)}>
      {({ change, item }) => (
        <li key={item}>
          <ChangeBadge change={change} />
          <PathLabel path={item} />
        </li>
      )}
    </Paged>
  );
}
