/** Explains every line that contains a name but is neither a definition of the symbol nor a reference to it. */
import { cutAround } from '../wording';
import { type Graph, wordPattern } from './graph';
import { OUTSIDE } from './guesser';
import type { GraphFile } from './links';
import { usesNamed } from './positions';
import type { FileScopes } from './scopes';

/** If several reasons apply to a line, the earliest in this list is reported, as it most needs checking. */
const REASONS = ['ambiguous', 'not-parsed', 'other-symbol', 'string', 'comment'] as const;
type Reason = (typeof REASONS)[number];

export interface UnlinkedLine {
  path: string;
  line: number;
  text: string;
  why: Reason;
  /** The line is about a member that overrides this one or is overridden by it, so a rename must change it too. */
  isOverride?: true;
}

/** This is the display order. The groups that a rename must change come first. */
export const UNLINKED_GROUPS = ['override', ...REASONS] as const;
export const groupOf = ({ why, isOverride }: UnlinkedLine): (typeof UNLINKED_GROUPS)[number] =>
  isOverride ? 'override' : why;

export function lineAround(text: string, at: number): string {
  const start = text.lastIndexOf('\n', at - 1) + 1;
  return cutAround(text.slice(start, text.indexOf('\n', at) >>> 0), at - start).trim();
}

/** `mayBeMisparsed`: a definition of the name is in a file with syntax errors, so its type may have been misread. */
async function reasonsIn(
  graph: Graph,
  file: FileScopes,
  { name, mayBeMisparsed }: { name: string; mayBeMisparsed: boolean },
  text: string,
): Promise<(at: number) => Reason> {
  const uses = usesNamed(file, name);
  const byUse = new Map<number, Reason>();
  for (const [i, resolution] of (await graph.resolve(uses)).entries()) {
    // Any class with such a method can stand in for a TypeScript interface, without saying so.
    const isStructural =
      file.language !== 'go' && uses[i].kind === 'call' && resolution.targets.some(({ owner }) => owner?.isStructural);
    const isSure = resolution.certainty === 'certain' && !isStructural && !(mayBeMisparsed && resolution === OUTSIDE);
    if (byUse.get(uses[i].at) !== 'ambiguous') byUse.set(uses[i].at, isSure ? 'other-symbol' : 'ambiguous');
  }
  const prose = new Uint8Array(text.length).fill(REASONS.indexOf('not-parsed'));
  for (const { start, end, kind } of file.prose) prose.fill(REASONS.indexOf(kind), start, end);
  return (at) => {
    const inProse = REASONS[prose[at]];
    // Ruby's `attr_reader :name` reads `@name`.
    if (inProse === 'not-parsed' && file.language === 'ruby' && text[at - 1] === '@') return 'ambiguous';
    // A match of `git grep -w` can be part of a longer name, since git ends words at `$` and accented letters.
    const isPartOfName =
      inProse === 'not-parsed' && /[$@#\p{L}]/u.test((text[at - 1] ?? '') + (text[at + name.length] ?? ''));
    return byUse.get(at) ?? (file.declared.has(at) || isPartOfName ? 'other-symbol' : inProse);
  };
}

/** Lists lines by path and number. It stops after the file in which it reaches `most`, and counts the files left. */
export async function unlinkedLines(
  graph: Graph,
  name: string,
  isListed: (file: GraphFile, line: number) => boolean,
  most: number,
): Promise<{ lines: UnlinkedLine[]; filesLeft: number }> {
  const lines: UnlinkedLine[] = [];
  const files = await graph.holders(name);
  const mayBeMisparsed = (await graph.named(name)).some(({ file }) => file.hasErrors);
  for (const [done, file] of files.entries()) {
    if (lines.length >= most) return { lines, filesLeft: files.length - done };
    const [[text], scopes] = await Promise.all([graph.source.textsOf([file]), graph.source.parse(file)]);
    const reasonAt = scopes
      ? await reasonsIn(graph, scopes, { name, mayBeMisparsed }, text)
      : (): Reason => 'not-parsed';
    let [line, lineEnd, last] = [0, -1, undefined as UnlinkedLine | undefined];
    for (const { index } of text.matchAll(wordPattern(name))) {
      for (; lineEnd < index; line++) lineEnd = text.indexOf('\n', lineEnd + 1) >>> 0;
      if (isListed(file, line)) continue;
      const why = reasonAt(index);
      if (last?.line !== line) {
        last = { path: file.path, line, text: lineAround(text, index), why };
        lines.push(last);
      } else if (REASONS.indexOf(why) < REASONS.indexOf(last.why)) last.why = why;
    }
  }
  return { lines, filesLeft: 0 };
}
