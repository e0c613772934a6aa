/** Finds the version of the code that a trace came from, among the past versions of its files. */
import { sum } from '../collections';
import { followLines } from '../history/follow-lines';
import type { TraceFrame } from './frames';
import { evidenceAt } from './placement';

export interface FileHistory {
  frames: TraceFrame[];
  indexed: string;
  /** The newest first. A time is in seconds. */
  versions: { time: number; text: string }[];
}

/** What a frame's line was in the trace's own version, and the indexed lines that it has become. */
export interface PastLine {
  code: string;
  lines: [first: number, last: number];
  /** Another version fits the trace as well, and gives another line. */
  isGuess: boolean;
}

interface Scored {
  time: number;
  text: string;
  score: number;
}

/** The versions that a file may have had at a time. There are several if a rebase has made their commits at once. */
function versionsAt(versions: readonly Scored[], time: number): Scored[] {
  const newest = versions.find((one) => one.time <= time);
  return versions.filter((one) => one.time === newest?.time);
}

const highest = (versions: readonly Scored[]): number => Math.max(-1, ...versions.map(({ score }) => score));

/** Gives one entry for each frame of each file. It is undefined if no version of the file fits. */
export function pastLines(files: readonly FileHistory[]): (PastLine | undefined)[][] {
  const scored = files.map(({ frames, indexed, versions }) =>
    [{ time: Number.POSITIVE_INFINITY, text: indexed }, ...versions].map(({ time, text }): Scored => {
      const rows = text.split('\n');
      return { time, text, score: sum(frames.map((frame) => evidenceAt(frame, rows))) };
    }),
  );
  // A file that no version fits, such as one that was patched where it ran, must not decide for the others.
  const usable = scored.filter((versions) => highest(versions) > 0);
  const times = [...new Set(usable.flatMap((versions) => versions.map(({ time }) => time)))].sort((a, b) => b - a);
  const totals = times.map((time) => sum(usable.map((versions) => highest(versionsAt(versions, time)))));
  const bestTotal = Math.max(...totals);
  const bestTimes = times.filter((_, i) => totals[i] === bestTotal);
  return files.map(({ frames, indexed }, i) => {
    const best = highest(scored[i]);
    const fitting = bestTimes.flatMap((time) => versionsAt(scored[i], time)).filter(({ score }) => score === best);
    if (best <= 0 || fitting.length === 0) return frames.map(() => undefined);
    const ends = [...new Set([fitting[0].text, fitting[fitting.length - 1].text])];
    return frames.map(({ line = 0 }) => {
      const [newest, oldest = newest] = ends.map((text) => ({
        code: text.split('\n')[line - 1].trim(),
        lines: followLines(text, indexed, [line, line]).lines,
      }));
      return { ...newest, isGuess: newest.code !== oldest.code || newest.lines[0] !== oldest.lines[0] };
    });
  });
}
