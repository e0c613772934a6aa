import { type Definition, isMinor } from '../chunking/outline';
import { plainSignature } from '../chunking/signature';
import { groupBy } from '../collections';
import type { Delta } from '../snapshot/merkle';
import { wordPattern } from './graph';

/** Renames are not sought among more candidates than this, since comparing every pair would be slow. */
const MOST_RENAME_CANDIDATES = 20;

export interface Version {
  definitions: readonly Definition[];
  text: string;
}

export interface SymbolChanges extends Delta<Definition> {
  /** The old and new signature of each modified function whose signature changed. */
  signatures: Map<Definition, { before: string; after: string }>;
  /** The new name of each removed symbol that is identical to an added one apart from its name. */
  newNames: Map<Definition, string>;
  isRestChanged: boolean;
}

interface Texts {
  byName: Map<string, { definition: Definition; text: string }[]>;
  /** The text outside every symbol. */
  rest: string;
}

/** Compares each symbol's text without its members', so neither a move nor an edit to a method modifies a class. */
export function compareSymbols(before: Version, after: Version): SymbolChanges {
  const [old, now] = [ownTexts(before), ownTexts(after)];
  const delta = { added: [], modified: [], removed: [] } as Delta<Definition>;
  const signatures: SymbolChanges['signatures'] = new Map();
  const [oldRows, newRows] = [before.text.split('\n'), after.text.split('\n')];
  for (const key of new Set([...now.byName.keys(), ...old.byName.keys()])) {
    // Overloads share a key. Those with the same text on both sides are the unchanged ones.
    const differing = (own: Texts, other: Texts): Definition[] => {
      const same = new Set(other.byName.get(key)?.map(({ text }) => text));
      return (own.byName.get(key) ?? []).filter(({ text }) => !same.has(text)).map(({ definition }) => definition);
    };
    const [previous, current] = [differing(old, now), differing(now, old)];
    for (const [i, definition] of current.entries()) delta[i < previous.length ? 'modified' : 'added'].push(definition);
    for (const [i, definition] of current.slice(0, previous.length).entries()) {
      if (definition.kind !== 'function' && definition.kind !== 'method') continue;
      const [was, is] = [plainSignature(oldRows, previous[i]), plainSignature(newRows, definition)];
      const bare = (text: string): string => text.replace(/\s|,(?=\s*\))/g, '');
      if (bare(was) !== bare(is)) signatures.set(definition, { before: was, after: is });
    }
    for (const definition of previous.slice(current.length)) delta.removed.push(definition);
  }
  return { ...delta, signatures, newNames: newNames(delta, oldRows, newRows), isRestChanged: old.rest !== now.rest };
}

/** Both names are taken out of both texts, since a comment or a call may have kept the old one. */
function newNames(
  { added, removed }: Delta<Definition>,
  oldRows: string[],
  newRows: string[],
): Map<Definition, string> {
  const shapeOf = ({ container, line, endLine }: Definition): string => `${container} ${endLine - line}`;
  const candidates = groupBy(added, shapeOf);
  const found = new Map<Definition, string>();
  for (const previous of removed) {
    const rivals = candidates.get(shapeOf(previous)) ?? [];
    const same = (rivals.length > MOST_RENAME_CANDIDATES ? [] : rivals).filter((current) => {
      const withoutNames = ({ line, endLine }: Definition, rows: string[]): string =>
        rows
          .slice(line - 1, endLine)
          .join('\n')
          .replace(wordPattern(previous.name), '')
          .replace(wordPattern(current.name), '');
      return withoutNames(previous, oldRows) === withoutNames(current, newRows);
    });
    if (same.length === 1) found.set(previous, same[0].name);
  }
  return found;
}

function ownTexts({ definitions, text }: Version): Texts {
  const lines = text.split('\n');
  // Where the innermost definition on each line starts. A field does not count, since it is a part of its type.
  const starts = new Uint32Array(lines.length + 1);
  for (const one of definitions)
    if (!isMinor(one) || !one.container) starts.fill(one.startLine, one.startLine, one.endLine + 1);
  const textOf = (first: number, last: number, isOwn: (start: number) => boolean): string =>
    lines
      .slice(first - 1, last)
      .filter((line, i) => line.trim() !== '' && isOwn(starts[first + i]))
      .join('\n');
  const withText = definitions.map((definition) => {
    const { kind, startLine, endLine } = definition;
    const hasMembers = kind !== 'function' && kind !== 'method';
    return { definition, text: textOf(startLine, endLine, (start) => !hasMembers || start <= startLine) };
  });
  return {
    byName: groupBy(withText, ({ definition }) => `${definition.container}.${definition.name}`),
    rest: textOf(1, lines.length, (start) => start === 0),
  };
}
