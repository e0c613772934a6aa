import type { ReactNode } from 'react';
import type { Definition } from '../../core/chunking/outline';
import { Paged } from '../controls/Paged';
import { reveal } from '../controls/reveal';
import { ViewLink } from '../controls/ViewLink';

interface Props {
  definitions: Definition[];
  /** The definition that is in view. */
  current: Definition | undefined;
  isRendered: boolean;
}

export function Outline({ definitions, current, isRendered }: Props): ReactNode {
  if (definitions.length === 0) return <p className="dim">It defines nothing.</p>;
  return (
    <Paged items={definitions} atLeast={current && definitions.indexOf(current) + 1}>
      {(definition) => {
        const { name, kind, line, container } = definition;
        return (
          <li key={`${line} ${name}`}>
            <ViewLink
              className={container ? 'tree-row nested' : 'tree-row'}
              ref={definition === current ? reveal : undefined}
              aria-current={definition === current || undefined}
              to={{ lines: [line, line], ...(isRendered && { as: 'rendered' }) }}
            >
              <span className="kind" title={kind}>
                {kind === 'constant' ? 'k' : kind === 'section' ? '#' : kind[0]}
              </span>
              <span className="clipped">{name}</span>
            </ViewLink>
          </li>
        );
      }}
    </Paged>
  );
}
