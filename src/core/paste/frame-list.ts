/** How the frames of a result are listed, in the page, the command and MCP alike. */
import { counted } from '../wording';
import type { Certainty } from './trace-lines';

interface Listed {
  repoId: string | null;
  path: string | null;
  line: number | null;
  tracedLine?: number;
  tracedPath?: string;
}

export type Placed<Frame> = Frame & { repoId: string; path: string; line: number };

export const isPlaced = <Frame extends Listed>(frame: Frame): frame is Placed<Frame> => frame.path !== null;

/** Neighbouring frames are folded into one list if they are not indexed, or repeat a line for the third time. */
export function runsOf<Frame extends Listed>(frames: readonly Frame[]): (Placed<Frame> | Frame[])[] {
  const runs: (Placed<Frame> | Frame[])[] = [];
  const counts = new Map<string, number>();
  for (const frame of frames) {
    const place = `${frame.repoId} ${frame.path}:${frame.line}`;
    counts.set(place, (counts.get(place) ?? 0) + 1);
    const last = runs.at(-1);
    if (isPlaced(frame) && (counts.get(place) as number) <= 2) runs.push(frame);
    else if (Array.isArray(last)) last.push(frame);
    else runs.push([frame]);
  }
  return runs;
}

export function foldLabel(run: readonly Listed[]): string {
  const why = run.every(isPlaced) ? 'repeated' : run.some(isPlaced) ? 'repeated or not indexed' : 'not indexed';
  return `${counted(run.length, 'frame')} ${why}`;
}

/** Empty where the code bears the line out. */
export function doubtAbout({ certainty, tracedLine, tracedPath, line }: Listed & { certainty?: Certainty }): string {
  const given = tracedPath ? `${tracedPath}:${tracedLine}` : tracedLine && tracedLine !== line && `line ${tracedLine}`;
  if (certainty === 'moved') return given ? `moved from ${given}` : 'found in its source';
  if (certainty === 'unsure') return given ? `unsure, given as ${given}` : 'unsure';
  return certainty !== 'unchecked' ? '' : tracedLine ? 'as given' : 'found by its call';
}
