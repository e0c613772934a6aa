import type { ReactNode } from 'react';
import type { Definition } from '../../core/chunking/outline';
import { Paged } from '../controls/Paged';
import { ViewLink } from '../controls/ViewLink';

export function Outline({
  definitions,
  onChoose,
}: {
  definitions: Definition[];
  onChoose(definition: Definition): void;
}): ReactNode {
  if (definitions.length === 0) return <p className="dim">It defines nothing.</p>;
  return (
    <Paged items={definitions}>
      {(definition) => (
        <li key={`${definition.line} ${definition.name}`}>
          <ViewLink
            className={definition.container ? 'tree-row nested' : 'tree-row'}
            to={{ lines: [definition.startLine, definition.endLine] }}
            onClick={() => onChoose(definition)}
          >
            <span className="kind" title={definition.kind}>
              {definition.kind === 'constant' ? 'k' : definition.kind[0]}
            </span>
            <span className="clipped">{definition.name}</span>
          </ViewLink>
        </li>
      )}
    </Paged>
  );
}
