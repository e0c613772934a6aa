import type { Extension } from '@codemirror/state';
import { type ReactNode, useMemo, useState } from 'react';
import { tidemark } from '../../client/page-api';
import type { IndexedFile, Repo } from '../../engine/api';
import { BlameCard } from '../history/BlameCard';
import { HistoryStatus, useHistory } from '../history/HistoryStatus';
import { blameGutter } from './blame-gutter';

export interface Blame {
  gutter: Extension;
  /** Shows the commit of the caret's line, or the status while the blame is loading. */
  bar: ReactNode;
  /** The commit of the line under the pointer. */
  card: ReactNode;
  onCaret(line: number): void;
  onLeave(): void;
}

/** Blame is off while `file` is undefined. */
export function useBlame(repo: Repo, file: (IndexedFile & { at?: string }) | undefined): Blame {
  const { path, at, text } = file ?? {};
  const request = useHistory(
    async (signal) =>
      path ? { path, at, text, ranges: await tidemark.blame(repo.id, path, { at, signal }) } : undefined,
    [path, at, text, repo.index?.commit],
  );
  // The last answer stays until the next arrives, and may be about another text.
  const { value } = request;
  const ranges = value && value.path === path && value.at === at && value.text === text ? value.ranges : undefined;
  const [hovered, setHovered] = useState<{ line: number; top: number; of: unknown }>();
  const [caret, onCaret] = useState(1);
  const gutter = useMemo(
    () => (ranges ? blameGutter(ranges, (line, top) => setHovered({ line, top, of: ranges })) : []),
    [ranges],
  );
  const cardFor = (line: number, showsBody: boolean): ReactNode => {
    const range = ranges?.find(({ endLine }) => line <= endLine);
    return range && <BlameCard repoId={repo.id} range={range} line={line} showsBody={showsBody} />;
  };
  const card = hovered?.of === ranges && hovered && cardFor(hovered.line, true);
  return {
    gutter,
    bar: file && (
      <footer className="blame-bar">
        {ranges ? (
          cardFor(caret, false)
        ) : (
          <HistoryStatus repo={repo} request={{ ...request, value: undefined }} at={at} />
        )}
      </footer>
    ),
    card: card && (
      <div
        className="blame-card"
        style={hovered.top < innerHeight / 2 ? { top: hovered.top - 6 } : { bottom: innerHeight - hovered.top - 25 }}
      >
        {card}
      </div>
    ),
    onCaret,
    onLeave: () => setHovered(undefined),
  };
}
