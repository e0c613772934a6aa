/** Keeps an answer within its tokens, and says what that has cut. */
import { sum } from '../../core/collections';
import { counted } from '../../core/wording';
import { paint } from './paint';

const CHARACTERS_PER_TOKEN = 3.6;
/** For the line that says what a section has left out. */
const CUT_NOTE_CHARACTERS = 60;

export interface Budget {
  tokens: number;
  /** What is left of it. */
  characters: number;
}

export const lengthOf = (lines: readonly string[]): number => sum(lines.map((text) => text.length + 1));

/** `spent` is what the answer holds already. */
export function budgetOf(tokens: number, ...spent: string[]): Budget {
  return { tokens, characters: tokens * CHARACTERS_PER_TOKEN - lengthOf(spent) };
}

export const NO_BUDGET: Budget = budgetOf(Number.POSITIVE_INFINITY);

export function withinBudget(text: string, { tokens, characters }: Budget): string {
  if (text.length <= characters) return text.trimEnd();
  const cut = (lines: number): string => `(Cut here to keep within ${tokens} tokens: ${counted(lines, 'more line')}.)`;
  const all = text.trimEnd().split('\n');
  const kept = text.slice(0, text.lastIndexOf('\n', characters - cut(all.length).length - 1) + 1);
  return kept + cut(all.length - kept.split('\n').length + 1);
}

export interface Section {
  title: string;
  lines: string[];
  /** Its claim on the room, if that is short; 1 by default. */
  weight?: number;
  /** How to get the lines after those that are shown. */
  goOn?(shown: number): string;
}

/** The sections share the room, so that a long one does not push out those after it. Empty ones are left out. */
export function sectionsText(head: readonly string[], all: readonly Section[], budget: Budget): string {
  const sections = all.filter(({ lines }) => lines.length > 0);
  const need = ({ lines, weight = 1 }: Section): number => lengthOf(lines) / weight;
  let room = budget.characters - lengthOf([...head, ...sections.map(({ title }) => title)]);
  let weights = sum(sections.map(({ weight = 1 }) => weight));
  const shown = new Map<Section, string[]>();
  for (const section of sections.toSorted((a, b) => need(a) - need(b))) {
    const { lines, weight = 1, goOn } = section;
    const share = (room * weight) / weights;
    let kept = lines;
    if (lengthOf(lines) > share) {
      let length = CUT_NOTE_CHARACTERS + (goOn?.(lines.length).length ?? 0);
      kept = lines.filter((line) => {
        length += line.length + 1;
        return length <= share;
      });
      const why = `cut to keep within ${budget.tokens} tokens${goOn ? `; ${goOn(kept.length)}` : ''}`;
      kept.push(`  (${counted(lines.length - kept.length, 'more line')}, ${why}.)`);
    }
    shown.set(section, kept);
    room -= lengthOf(kept);
    weights -= weight;
  }
  const body = sections.flatMap((section) => [paint.heading(section.title), ...(shown.get(section) ?? [])]);
  return withinBudget([...head, ...body].join('\n'), budget);
}
