import { groupBy } from '../collections';
import type { Delta } from '../snapshot/merkle';
import type { CodeSymbol } from './graph';

export interface Version {
  symbols: readonly CodeSymbol[];
  text: string;
}

/** By text, so a symbol that only moved is not modified; and without its members', so a class is not modified by its method. */
export function compareSymbols(before: Version, after: Version): Delta<CodeSymbol> {
  const [old, now] = [ownTexts(before), ownTexts(after)];
  const delta: Delta<CodeSymbol> = { added: [], modified: [], removed: [] };
  for (const key of new Set([...now.keys(), ...old.keys()])) {
    // Overloads share a key. Those with the same text on both sides are the unchanged ones.
    const differing = (own = old, other = now): CodeSymbol[] =>
      (own.get(key) ?? [])
        .filter(({ text }) => !other.get(key)?.some((twin) => twin.text === text))
        .map(({ symbol }) => symbol);
    const [gone, come] = [differing(old, now), differing(now, old)];
    delta.modified.push(...come.slice(0, gone.length));
    delta.added.push(...come.slice(gone.length));
    delta.removed.push(...gone.slice(come.length));
  }
  return delta;
}

function ownTexts({ symbols, text }: Version): Map<string, { symbol: CodeSymbol; text: string }[]> {
  const lines = text.split('\n');
  const withText = symbols.map((symbol) => {
    const { name, kind, startLine, endLine } = symbol;
    const hasMembers = kind !== 'function' && kind !== 'method';
    const members = hasMembers
      ? symbols.filter((other) => other.container === name && other.startLine > startLine)
      : [];
    const own = lines
      .slice(startLine - 1, endLine)
      .filter(
        (_, i) => !members.some((member) => member.startLine <= startLine + i && startLine + i <= member.endLine),
      );
    return { symbol, text: own.filter((line) => line.trim() !== '').join('\n') };
  });
  return groupBy(withText, ({ symbol }) => `${symbol.container}.${symbol.name}`);
}
