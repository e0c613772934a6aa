/** Truncates an answer to its token budget, and says what was cut. */
import { sum } from '../../core/collections';
import { CHARACTERS_PER_TOKEN } from '../../core/excerpt';
import { counted } from '../../core/wording';
import { paint } from './paint';

/** Room is reserved for the line that says what a section has left out. */
const CUT_NOTE_CHARACTERS = 60;

export interface Budget {
  tokens: number;
  /** The characters that remain of the budget. */
  characters: number;
}

export const lengthOf = (lines: readonly string[]): number => sum(lines.map((text) => text.length + 1));

/** `spent` is the text that the answer already contains. */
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
  /** The section's relative share of the budget when not everything fits. The default is 1. */
  weight?: number;
  /** Tells the reader how to get the lines that were cut. */
  howToContinue?(shown: number): string;
}

/** Sections share the budget, so a long one cannot push out later ones. Empty sections are left out. */
export function sectionsText(head: readonly string[], all: readonly Section[], budget: Budget): string {
  const sections = all.filter(({ lines }) => lines.length > 0);
  const need = ({ lines, weight = 1 }: Section): number => lengthOf(lines) / weight;
  let room = budget.characters - lengthOf([...head, ...sections.map(({ title }) => title)]);
  let weights = sum(sections.map(({ weight = 1 }) => weight));
  const shown = new Map<Section, string[]>();
  for (const section of sections.toSorted((a, b) => need(a) - need(b))) {
    const { lines, weight = 1, howToContinue } = section;
    const share = (room * weight) / weights;
    let kept = lines;
    if (lengthOf(lines) > share) {
      let length = CUT_NOTE_CHARACTERS + (howToContinue?.(lines.length).length ?? 0);
      kept = lines.filter((line) => {
        length += line.length + 1;
        return length <= share;
      });
      const why = `cut to keep within ${budget.tokens} tokens${howToContinue ? `; ${howToContinue(kept.length)}` : ''}`;
      kept.push(`  (${counted(lines.length - kept.length, 'more line')}, ${why}.)`);
    }
    shown.set(section, kept);
    room -= lengthOf(kept);
    weights -= weight;
  }
  const body = sections.flatMap((section) => [paint.heading(section.title), ...(shown.get(section) ?? [])]);
  return withinBudget([...head, ...body].join('\n'), budget);
}
