/** Gives a trace's frames their places in the searched repos. */
import { type Definition, definitionAround, qualifiedName } from '../../core/chunking/outline';
import { groupBy } from '../../core/collections';
import { sharedEnd } from '../../core/paste/frame-paths';
import type { TraceFrame } from '../../core/paste/frames';
import { RAISES } from '../../core/paste/placement';
import { settleLines } from '../../core/paste/trace-lines';
import type { CorpusFile } from '../../core/rank/corpus';
import { cutAround } from '../../core/wording';
import type { Frame } from '../api';
import type { Needs } from '../search/context';
import { type Fit, FrameLocator } from './frame-locator';

const LONGEST_CODE = 300;

type Context = Needs<'corpus' | 'terms' | 'cache' | 'reader' | 'repos' | 'pastLines'>;

export interface LocatedFrame {
  frame: Frame;
  file?: CorpusFile;
  kind?: TraceFrame['kind'];
  /** The frame's function, and the text of its file. */
  scopes?: readonly Definition[];
  rows?: readonly string[];
}

/** Where the repo's files lay on the trace's machine. */
function rootOf({ frame: { path = '' }, left, place }: Fit): string {
  return path
    .split('/')
    .slice(0, -sharedEnd(path, (left ?? place).path) || undefined)
    .join('/');
}

/** An app's own `index.js` is not the `index.js` of a library, whose frames lie under another folder. */
function withoutNamesakes(fits: readonly Fit[], isOnlyFrame: boolean): Fit[] {
  const byRoot = groupBy(
    fits.filter(({ isStrong }) => isStrong),
    rootOf,
  );
  const [root] = [...byRoot].sort(([, a], [, b]) => b.length - a.length)[0] ?? [];
  return fits.filter((fit) => {
    const { frame, clues, isStrong, isWhole, standsAlone } = fit;
    if (root !== undefined) return rootOf(fit) === root || (isStrong && standsAlone);
    return frame.kind === 'location' ? isWhole || standsAlone || isOnlyFrame : clues.fits && (isWhole || standsAlone);
  });
}

export async function locateFrames(context: Context, frames: readonly TraceFrame[]): Promise<LocatedFrame[]> {
  const locator = new FrameLocator(context);
  const fits = await Promise.all(frames.map((frame) => locator.bestFit(frame)));
  for (const [i, fit] of fits.entries()) {
    const past = context.pastLines?.[i];
    // The lines that history gives are of the file that the function has left.
    if (fit && past) fit.past ??= fit.left ? { ...past, lines: [1, 0] } : past;
  }
  const located = new Map<Fit, Omit<Frame, 'text'>>();
  for (const inRepo of groupBy(
    new Set(fits.filter((fit) => fit !== undefined)),
    ({ place }) => place.repoId,
  ).values()) {
    const kept = withoutNamesakes(inRepo, frames.length === 1);
    for (const [i, { line, certainty }] of settleLines(kept).entries()) {
      const { frame, place, left, file, clues, isBorneOut, isTied } = kept[i];
      const definition = definitionAround(file.definitions, line) ?? definitionAround(clues.scopes, line);
      located.set(kept[i], {
        repoId: place.repoId,
        path: place.path,
        line,
        certainty: isBorneOut && !isTied ? certainty : 'unsure',
        tracedLine: frame.line,
        ...(left && { tracedPath: left.path }),
        code: cutAround(file.rows[line - 1] ?? '', (frame.column ?? 1) - 1, LONGEST_CODE),
        symbol: definition && qualifiedName(definition),
      });
    }
  }
  return frames.map(({ text }, i) => {
    const fit = fits[i];
    const found = fit && located.get(fit);
    return found
      ? {
          frame: { text, ...found },
          file: fit.place,
          kind: fit.frame.kind,
          scopes: fit.clues.scopes,
          rows: fit.file.rows,
        }
      : { frame: { text, repoId: null, path: null, line: null } };
  });
}

interface MessageString {
  file: CorpusFile;
  startLine: number;
  endLine: number;
  /** The pasted row that it wrote. */
  row: string;
}

/** A message's string shows where the innermost frame is, or the place that a logger has put before the message. */
export function withMessageLines(frames: readonly LocatedFrame[], strings: readonly MessageString[]): LocatedFrame[] {
  return frames.map((located, i) => {
    const { frame, file, kind, scopes = [], rows = [] } = located;
    if (frame.certainty !== 'unsure' && frame.certainty !== 'unchecked') return located;
    const own = strings.filter((one) =>
      kind === 'location'
        ? one.row.trim() === frame.text
        : i === 0 &&
          one.file === file &&
          definitionAround(scopes, one.startLine) &&
          RAISES.test(rows[one.startLine - 1]),
    );
    const inFile = own.filter((one) => one.file === file);
    const { tracedLine = 0 } = frame;
    if (inFile.some(({ startLine, endLine }) => startLine <= tracedLine && tracedLine <= endLine))
      return {
        ...located,
        frame: {
          ...frame,
          line: tracedLine,
          certainty: 'same',
          code: cutAround(rows[tracedLine - 1], 0, LONGEST_CODE),
        },
      };
    // A compiler's message is about the line, and not from it, but then the repo has no string for it.
    if (inFile.length !== 1) return own.length > 0 ? { ...located, frame: { ...frame, certainty: 'unsure' } } : located;
    const [{ startLine: line }] = inFile;
    const certainty = tracedLine ? 'moved' : 'unchecked';
    return { ...located, frame: { ...frame, line, certainty, code: cutAround(rows[line - 1], 0, LONGEST_CODE) } };
  });
}
