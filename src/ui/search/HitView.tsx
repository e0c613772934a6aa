import { ChevronsDownUp, ChevronsUpDown } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { view } from '../../client/view';
import type { Highlighter } from '../../core/keyword/highlight';
import type { Hit } from '../../engine/api';
import { CodeLines } from '../code/CodeLines';
import { useObserved } from '../controls/hooks';
import { IconButton } from '../controls/IconButton';
import { ViewLink } from '../controls/ViewLink';
import { EXCERPT_LINES, excerptStart } from './excerpt';

export function HitView({ hit, highlight }: { hit: Hit; highlight: Highlighter }): ReactNode {
  const { repoId, path, startLine, endLine, text, symbol } = hit;
  const highlights = useMemo(() => highlight(text), [highlight, text]);
  const [expanded, setExpanded] = useState(false);
  const open = useObserved(view);
  const isOpen = open.in === repoId && open.file === path && open.lines?.[0] === startLine;
  const start = useMemo(() => excerptStart(text, highlights), [text, highlights]);
  return (
    <div className="hit" aria-current={isOpen || undefined}>
      <div className="hit-bar">
        {symbol && <code className="clipped">{symbol}</code>}
        <span className="figures">{startLine === endLine ? `line ${startLine}` : `lines ${startLine}–${endLine}`}</span>
        {highlights.length === 0 && <span className="badge">by meaning</span>}
        <span className="grow" />
        {endLine - startLine >= EXCERPT_LINES && (
          <IconButton
            icon={expanded ? ChevronsDownUp : ChevronsUpDown}
            label={expanded ? 'Show less' : 'Show all lines'}
            onClick={() => setExpanded(!expanded)}
          />
        )}
      </div>
      <ViewLink className="hit-code" to={{ in: repoId, file: path, lines: [startLine, endLine] }} draggable={false}>
        <CodeLines
          text={text}
          language={hit.language}
          firstLine={startLine}
          marks={highlights}
          rows={expanded ? undefined : [start, start + EXCERPT_LINES]}
        />
      </ViewLink>
    </div>
  );
}
