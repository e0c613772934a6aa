import { type ReactNode, type Ref, useEffect, useImperativeHandle, useMemo } from 'react';
import type { View } from '../../client/view';
import type { Highlighter, Span } from '../../core/keyword/highlight';
import { escapeRegex } from '../../core/query/pattern';
import type { Repo } from '../../engine/api';
import { useSavedScroll } from '../controls/visit-hooks';
import { useIndexedPaths } from '../files/use-paths';
import Document from '../rendered/Document';
import { slugOf } from '../rendered/markdown-tree';
import type { OpenFile } from './open-file';
import { useFileFocus } from './use-file-focus';
import type { QueryMarks } from './use-query-marks';

const MAX_DISTINCT_MATCHES = 200;

interface Props extends Pick<View, 'lines' | 'heading'> {
  ref: Ref<{ lineInView(): number }>;
  repo: Repo;
  file: OpenFile;
  /** Identifies the file for its saved position. Undefined while the next file is loading. */
  subject: string | undefined;
  marks: QueryMarks | undefined;
}

/** Matches are offsets into the source, so the rendered view highlights the same strings wherever they occur. */
function renderedHighlighter({ highlight, spans }: QueryMarks, source: string): Highlighter {
  const matched = [...new Set(spans.map((span) => source.slice(...span)))].slice(0, MAX_DISTINCT_MATCHES);
  if (matched.length === 0) return highlight;
  const pattern = new RegExp(matched.map(escapeRegex).join('|'), 'g');
  return (text) =>
    highlight(
      text,
      [...text.matchAll(pattern)].map(({ 0: match, index }): Span => [index, index + match.length]),
    );
}

const blocksIn = (pane: HTMLElement): HTMLElement[] => [...pane.querySelectorAll<HTMLElement>('[data-line]')];

const blockAt = (pane: HTMLElement, line: number): HTMLElement | undefined =>
  blocksIn(pane).findLast(({ dataset }) => Number(dataset.line) <= line);

function unfold(element: Element | null | undefined): void {
  for (let fold = element?.closest('details'); fold; fold = fold.parentElement?.closest('details')) fold.open = true;
}

export default function RenderedView({ ref, repo, file, subject, lines, heading, marks }: Props): ReactNode {
  const paths = useIndexedPaths([repo]);
  const highlight = useMemo(() => marks && renderedHighlighter(marks, file.text), [marks, file.text]);
  const first = lines?.[0];
  const askedBlock = (own: HTMLElement): Element | undefined =>
    (heading && own.querySelector(`[data-heading="${CSS.escape(slugOf(heading))}"]`)) ||
    (first ? blockAt(own, first) : undefined);
  const pane = useSavedScroll<HTMLDivElement>('file', {
    subject,
    start(own) {
      const block = askedBlock(own);
      unfold(block);
      block?.scrollIntoView({ block: 'start' });
    },
  });
  useImperativeHandle(ref, () => ({
    lineInView() {
      const own = pane.current as HTMLElement;
      const { top, bottom } = own.getBoundingClientRect();
      const inView = blocksIn(own).filter((block) => {
        const start = block.getBoundingClientRect().top;
        return top <= start && start < bottom;
      });
      const asked = inView.find((block) => block === askedBlock(own));
      return asked && first ? first : Number((asked ?? inView[0])?.dataset.line ?? 1);
    },
  }));
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new highlighter draws other marks
  useEffect(() => pane.current?.querySelectorAll('details mark').forEach(unfold), [pane, highlight]);
  useFileFocus(subject, () => pane.current?.focus());
  useEffect(() => {
    const block = first && pane.current ? blockAt(pane.current, first) : undefined;
    block?.setAttribute('data-chosen', '');
    return () => block?.removeAttribute('data-chosen');
  }, [pane, first]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <div ref={pane} className="rendered-view" tabIndex={0}>
      <Document text={file.text} repo={repo} path={file.path} at={file.at} paths={paths} highlight={highlight} />
    </div>
  );
}
