/** How the frames of a result are listed, in the page, the command and MCP alike. */
import type { Certainty } from './trace-lines';

interface Listed {
  repoId: string | null;
  path: string | null;
  line: number | null;
  tracedLine?: number;
}

export type Placed<Frame> = Frame & { repoId: string; path: string; line: number };

export const isPlaced = <Frame extends Listed>(frame: Frame): frame is Placed<Frame> => frame.path !== null;

/** Neighbouring frames that are not indexed are folded into one list. */
export function runsOf<Frame extends Listed>(frames: readonly Frame[]): (Placed<Frame> | Frame[])[] {
  const runs: (Placed<Frame> | Frame[])[] = [];
  for (const frame of frames) {
    const last = runs.at(-1);
    if (isPlaced(frame)) runs.push(frame);
    else if (Array.isArray(last)) last.push(frame);
    else runs.push([frame]);
  }
  return runs;
}

/** Empty where the code bears the line out. */
export function doubtAbout({ certainty, tracedLine, line }: Listed & { certainty?: Certainty }): string {
  if (certainty === 'moved') return tracedLine === line ? 'moved to this file' : `moved from line ${tracedLine}`;
  if (certainty === 'unsure')
    return tracedLine && tracedLine !== line ? `unsure, given as line ${tracedLine}` : 'unsure';
  return certainty !== 'unchecked' ? '' : tracedLine ? 'as given' : 'found by its call';
}
