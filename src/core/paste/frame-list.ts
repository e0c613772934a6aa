/** How the frames of a result are listed, in the page, the command and MCP alike. */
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
export function doubtAbout({ certainty, tracedLine, tracedPath, line }: Listed & { certainty?: Certainty }): string {
  const given = tracedPath ? `${tracedPath}:${tracedLine}` : tracedLine && tracedLine !== line && `line ${tracedLine}`;
  if (certainty === 'moved') return given ? `moved from ${given}` : 'found in its source';
  if (certainty === 'unsure') return given ? `unsure, given as ${given}` : 'unsure';
  return certainty !== 'unchecked' ? '' : tracedLine ? 'as given' : 'found by its call';
}
