/** Formats the frames of a pasted trace. */
import { doubtAbout, foldLabel, isPlaced, runsOf } from '../../core/paste/frame-list';
import { dayOf, printable, shortCommit } from '../../core/wording';
import type { Frame } from '../../engine/api';
import { type Budget, withinBudget } from './budget';
import { locationText } from './format';
import { paint } from './paint';

/** The rest of the budget is for the hits. */
const SHARE_OF_BUDGET = 0.5;

/** Empty if no frame is indexed. Otherwise it ends with a blank line. */
export function framesText(frames: readonly Frame[] = [], { tokens, characters }: Budget): string {
  if (!frames.some(isPlaced)) return '';
  const rows = runsOf(frames).flatMap((run) => {
    if (Array.isArray(run)) return `(${foldLabel(run)})`;
    const { path, line, symbol, code = '', lastChange } = run;
    const changed = lastChange && `changed ${dayOf(lastChange.authorTime)} in ${shortCommit(lastChange.id)}`;
    const remarks = [printable(doubtAbout(run)), changed].filter(Boolean).join('; ');
    const name = symbol ? ` ${paint.heading(printable(symbol))}` : '';
    return [`${locationText(path, line)}${name}${remarks && ` (${remarks})`}`, `\t${printable(code.trim())}`];
  });
  const heading = frames.length > 1 ? ['Frames, innermost first:'] : [];
  return `${withinBudget([...heading, ...rows].join('\n'), { tokens, characters: characters * SHARE_OF_BUDGET })}\n\n`;
}
