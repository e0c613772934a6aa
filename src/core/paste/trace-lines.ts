/** Settles the lines of a trace's frames together, since one frame that has moved casts doubt on the others. */
import type { TraceFrame } from './frames';
import { type Clues, cluesFor, isSameCode, mostAlike, plausibleLines, type SourceFile } from './placement';
import type { PastLine } from './trace-version';

/**
 * `same` and `moved` are borne out by the code. `unchecked` is the line as given, with nothing for or against it.
 * `unsure` is a best guess.
 */
export type Certainty = 'same' | 'moved' | 'unchecked' | 'unsure';

export interface FrameInFile {
  frame: TraceFrame;
  file: SourceFile;
  clues: Clues;
  /** From the file's history, if that was read. */
  past?: PastLine;
}

interface Settled {
  line: number;
  certainty: Certainty;
}

const isConfirmed = ({ frame, clues }: FrameInFile): boolean => clues.fits && clues.lines.includes(frame.line ?? 0);

/** A call in a function that is not known, such as a method of an anonymous class, could be anywhere in the file. */
const isPinned = ({ frame, clues }: FrameInFile): boolean =>
  clues.lines.length === 1 &&
  (clues.by === 'code' || (!frame.source && clues.scopes.length > 0 && !/^\d+$/.test(frame.qualifiers.at(-1) ?? '')));

const nearest = (lines: readonly number[], to: number): number | undefined =>
  lines.reduce<number | undefined>(
    (best, line) => (best === undefined || Math.abs(line - to) < Math.abs(best - to) ? line : best),
    undefined,
  );

function fromHistory({ frame, file, clues }: FrameInFile, { code, lines: [first, last], isGuess }: PastLine): Settled {
  const replacing = Array.from({ length: last - first + 1 }, (_, i) => first + i);
  const hasCode = (line: number): boolean => isSameCode(file.rows[line - 1] ?? '', code);
  const inFunction = clues.scopes.length > 0 ? plausibleLines({ ...frame, column: undefined }, file, clues.scopes) : [];
  const same = replacing.some(hasCode) ? replacing.filter(hasCode) : inFunction.filter(hasCode);
  const line =
    nearest(same, first) ??
    mostAlike(code, [...replacing, ...inFunction, ...clues.scopes.map(({ line }) => line)], file) ??
    (clues.scopes.length === 1 && !inFunction.includes(first) ? clues.scopes[0].line : first);
  // A line that was rewritten is still certain if it alone in its function makes the frame's call.
  const byCall = { ...frame, source: undefined };
  const calls = cluesFor(byCall, file);
  const isSure =
    same.length === 1 ||
    (frame.callees &&
      clues.scopes.length === 1 &&
      isPinned({ frame: byCall, file, clues: calls }) &&
      calls.lines[0] === line);
  return { line, certainty: !isSure || isGuess ? 'unsure' : line === frame.line ? 'same' : 'moved' };
}

/** All the frames must be of one repo. */
export function settleLines(frames: readonly FrameInFile[]): Settled[] {
  const isOtherVersion = frames.some(({ clues }) => !clues.fits);
  const hasEvidence = frames.some(isConfirmed);
  const anchors = frames.filter((one) => one.frame.line && (isPinned(one) || isConfirmed(one)));
  return frames.map((one) => {
    const { frame, file, clues } = one;
    const { line: traced } = frame;
    if (traced === undefined)
      return isPinned(one)
        ? { line: clues.lines[0], certainty: 'unchecked' }
        : { line: clues.lines[0] ?? clues.scopes[0]?.line ?? 1, certainty: 'unsure' };
    if (one.past && !(one.past.isGuess && isPinned(one))) return fromHistory(one, one.past);
    // A tool does not point at a blank line, though someone who gives a place alone may.
    const isBlank =
      frame.text.includes(' ') && !/[^\s})\];]/.test(file.rows[traced - 1] ?? '') && frame.kind === 'location';
    if (!isOtherVersion && isBlank) return { line: traced, certainty: 'unsure' };
    if (!isOtherVersion) return { line: traced, certainty: hasEvidence ? 'same' : 'unchecked' };
    const isShifted = frames.some((other) => other.file === file && !other.clues.fits);
    if (isConfirmed(one) && (isPinned(one) || (!isShifted && clues.by === 'code')))
      return { line: traced, certainty: 'same' };
    if (isPinned(one) && !clues.fits && !frame.mayBeBridge) return { line: clues.lines[0], certainty: 'moved' };

    // The nearest frame in the file that was found shows how far the lines around it have shifted.
    const inFile = anchors.filter((other) => other !== one && other.file === file && (isPinned(other) || !isShifted));
    const from = nearest(
      inFile.map((other) => other.frame.line as number),
      traced,
    );
    const anchor = inFile.find((other) => other.frame.line === from);
    const shift = anchor && from && !isConfirmed(anchor) ? anchor.clues.lines[0] - from : 0;
    const expected = traced + shift;
    const lines = clues.lines.length > 0 ? clues.lines : plausibleLines(frame, file, clues.scopes);
    const byNearness = lines.toSorted((a, b) => Math.abs(a - expected) - Math.abs(b - expected));
    const alike =
      frame.source &&
      clues.by !== 'code' &&
      mostAlike(
        frame.source,
        [...byNearness, ...plausibleLines(frame, file, clues.scopes), ...clues.scopes.map(({ line }) => line)],
        file,
      );
    const line =
      clues.fits && !isShifted
        ? traced
        : ((alike || byNearness[0]) ?? clues.scopes[0]?.line ?? Math.min(traced, file.rows.length));
    const isBorneOut =
      anchor &&
      line === expected &&
      !frame.mayBeBridge &&
      (clues.by === 'code' || (clues.by === 'call' && !frame.source && anchor.clues.scopes[0] === clues.scopes[0]));
    return { line, certainty: isBorneOut ? (line === traced ? 'same' : 'moved') : 'unsure' };
  });
}
