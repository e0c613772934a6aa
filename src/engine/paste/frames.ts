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
    // An app's own `index.js` is not the `index.js` of a library whose frames lie under another folder.
    const byRoot = groupBy(
      inRepo.filter(({ clues }) => clues.scopes.length > 0 || clues.by === 'code'),
      rootOf,
    );
    const [root] = [...byRoot].sort(([, a], [, b]) => b.length - a.length)[0] ?? [];
    const kept = inRepo.filter(
      (fit) =>
        root === undefined ||
        rootOf(fit) === root ||
        (fit.clues.scopes.length > 0 && fit.standsAlone) ||
        fit.clues.by === 'code',
    );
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
      ? { frame: { text, ...found }, file: fit.place, scopes: fit.clues.scopes, rows: fit.file.rows }
      : { frame: { text, repoId: null, path: null, line: null } };
  });
}

/** Of several lines that the innermost frame could be on, it is the one that has the error's message. */
export function withThrowAt(
  frames: readonly LocatedFrame[],
  strings: readonly { file: CorpusFile; startLine: number }[],
): LocatedFrame[] {
  return frames.map((located, i) => {
    const { frame, file, scopes = [], rows = [] } = located;
    const inFunction = strings.filter((one) => one.file === file && definitionAround(scopes, one.startLine));
    if (i > 0 || frame.certainty !== 'unsure' || inFunction.length !== 1) return located;
    const [{ startLine: line }] = inFunction;
    if (!RAISES.test(rows[line - 1])) return located;
    const certainty = frame.tracedLine === undefined ? 'unchecked' : line === frame.tracedLine ? 'same' : 'moved';
    return { ...located, frame: { ...frame, line, certainty, code: cutAround(rows[line - 1], 0, LONGEST_CODE) } };
  });
}
