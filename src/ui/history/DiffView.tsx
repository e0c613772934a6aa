import { type MouseEvent, type ReactNode, useMemo } from 'react';
import { Lines } from '../../core/chunking/lines';
import { rowsOf } from '../../core/history/diff';
import { IDENTIFIER } from '../../core/keyword/terms';
import { languageOfPath } from '../../core/languages';
import { counted } from '../../core/wording';
import type { FileDiff } from '../../engine/api';
import { pieces } from '../code/pieces';
import { useTokens } from '../code/use-tokens';
import { useSavedScroll, useVisitState } from '../controls/visit-hooks';
import { type DiffRow, diffRows, editedPart } from './diff-rows';

const ROWS_AT_FIRST = 1500;
/** How many lines of context are shown around the line that a link points to. */
const AROUND = { above: 3, below: 8 };

type Gap = { after: number; length: number };
const NO_GAPS: Gap[] = [];

type SideName = 'before' | 'after';

export interface NameInDiff {
  name: string;
  side: SideName;
  line: number;
  column: number;
  /** Go straight to the definition, instead of listing references. */
  jump: boolean;
}

interface Props {
  /** Identifies this diff in the history entry's saved state. */
  subject: string;
  path: string;
  diff: FileDiff;
  isSplit: boolean;
  /** `R12` for a line of the later text, and `L12` for one of the earlier. */
  line: string | undefined;
  onName(name: NameInDiff): void;
}

export function DiffView({ subject, path, diff, isSplit, line, onName }: Props): ReactNode {
  const language = languageOfPath(path);
  const tokens = { before: useTokens(diff.before, language), after: useTokens(diff.after, language) };
  const lines = useMemo(() => ({ before: new Lines(diff.before), after: new Lines(diff.after) }), [diff]);
  const [opened = NO_GAPS, setOpened] = useVisitState<Gap[]>('diff-gaps', subject);
  const [most = ROWS_AT_FIRST, setMost] = useVisitState<number>('diff-rows', subject);
  const [wantedSide, wantedRow]: [SideName, number] = [
    line?.[0] === 'L' ? 'before' : 'after',
    Number(line?.slice(1)) - 1,
  ];
  const rows = useMemo(() => {
    const isShown = (before: number, after: number): boolean => {
      const offset = { before, after }[wantedSide] - wantedRow;
      return (
        (-AROUND.above <= offset && offset <= AROUND.below) ||
        opened.some((gap) => gap.after <= after && after < gap.after + gap.length)
      );
    };
    return diffRows(diff.hunks, rowsOf(diff.after).length, { isSplit, isShown });
  }, [diff, isSplit, opened, wantedSide, wantedRow]);
  const wanted = rows.findIndex((row) => row.kind !== 'gap' && row[wantedSide] === wantedRow);
  const shown = rows.slice(0, Math.max(most, wanted + 100));
  const scroller = useSavedScroll<HTMLDivElement>('diff', {
    subject: `${subject} ${line} ${isSplit}`,
    start: (pane) => pane.querySelector('.wanted')?.scrollIntoView({ block: 'center' }),
  });

  const onClick = ({ target, ctrlKey, metaKey }: MouseEvent): void => {
    const [code, caret] = [(target as HTMLElement).closest('code'), getSelection()];
    if (!code || !caret?.isCollapsed || !code.contains(caret.anchorNode)) return;
    const upToCaret = new Range();
    upToCaret.setStart(code, 0);
    upToCaret.setEnd(caret.anchorNode as Node, caret.anchorOffset);
    const column = upToCaret.toString().length;
    const word = [...code.textContent.matchAll(IDENTIFIER)].find(
      ({ 0: name, index }) => index <= column && column <= index + name.length,
    );
    if (word)
      onName({
        name: word[0],
        side: code.dataset.side as SideName,
        line: Number(code.dataset.line),
        column: word.index,
        jump: ctrlKey || metaKey,
      });
  };

  const numberOf = (row: number | undefined, tone = ''): ReactNode => (
    <span className={`line-number ${tone}`}>{row === undefined ? '' : row + 1}</span>
  );
  const codeOf = (side: SideName, row: number | undefined, tone: string, partner?: number): ReactNode => {
    if (row === undefined) return <span className="no-line" />;
    const [own, other] = [lines[side], lines[side === 'after' ? 'before' : 'after']];
    const [start, end] = [own.start(row), own.end(row)];
    const edited = partner === undefined ? undefined : editedPart(own.row(row), other.row(partner));
    return (
      <code className={tone} data-side={side} data-line={row + 1}>
        {pieces(own.text, start, end, tokens[side], edited ? [[start + edited[0], start + edited[1]]] : [])}
      </code>
    );
  };
  const cellsOf = (row: DiffRow & { kind: 'same' | 'changed' }): ReactNode => {
    const { before, after } = row;
    const toneOf = (side: SideName): string =>
      row.kind === 'same' || row[side] === undefined ? '' : side === 'after' ? 'added' : 'removed';
    if (isSplit) {
      const isPair = row.kind === 'changed';
      return (
        <>
          {numberOf(before, toneOf('before'))}
          {codeOf('before', before, toneOf('before'), isPair ? after : undefined)}
          {numberOf(after, toneOf('after'))}
          {codeOf('after', after, toneOf('after'), isPair ? before : undefined)}
        </>
      );
    }
    const side = after === undefined ? 'before' : 'after';
    return (
      <>
        {numberOf(before, toneOf(side))}
        {numberOf(after, toneOf(side))}
        {codeOf(side, row[side], toneOf(side), row.kind === 'changed' ? row.partner : undefined)}
      </>
    );
  };
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: by keyboard, names are followed in the opened file
    // biome-ignore lint/a11y/noStaticElementInteractions: as above
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <div ref={scroller} className={isSplit ? 'diff split' : 'diff'} tabIndex={0} onClick={onClick}>
      {shown.map((row, i) =>
        row.kind === 'gap' ? (
          <button
            key={`gap ${row.after}`}
            type="button"
            className="quiet diff-gap"
            onClick={() => setOpened([...opened, row])}
          >
            {counted(row.length, 'unchanged line')}
          </button>
        ) : (
          <div key={`${row.before} ${row.after}`} className={i === wanted ? 'diff-row wanted' : 'diff-row'}>
            {cellsOf(row)}
          </div>
        ),
      )}
      {shown.length < rows.length && (
        <button type="button" className="quiet diff-gap" onClick={() => setMost(3 * shown.length)}>
          Show more of {counted(rows.length, 'line')}
        </button>
      )}
    </div>
  );
}
