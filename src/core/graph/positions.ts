/** Finds symbols and uses in a parsed file by position or name, without a linear scan each time. */
import { isMinor } from '../chunking/outline';
import { firstWhere, groupBy, remembered } from '../collections';
import type { CodeSymbol, FileScopes, Use } from './scopes';

const symbolsByLine = new WeakMap<FileScopes, (CodeSymbol | undefined)[]>();
const usesByName = new WeakMap<FileScopes, Map<string, Use[]>>();
const symbolsByName = new WeakMap<FileScopes, Map<string, CodeSymbol[]>>();

export function positionOf({ lineStarts }: FileScopes, at: number): { line: number; column: number } {
  const line = firstWhere(lineStarts.length, (i) => lineStarts[i] > at);
  return { line, column: at - lineStarts[line - 1] };
}

export function usesBetween({ uses, lineStarts }: FileScopes, firstLine: number, lastLine: number): Use[] {
  const before = (at = Number.POSITIVE_INFINITY): number => firstWhere(uses.length, (i) => uses[i].at >= at);
  return uses.slice(before(lineStarts[firstLine - 1]), before(lineStarts[lastLine]));
}

export function usesNamed(file: FileScopes, name: string): Use[] {
  return remembered(usesByName, file, () => groupBy(file.uses, (use) => use.name)).get(name) ?? [];
}

export function symbolsNamed(file: FileScopes, name: string): CodeSymbol[] {
  return remembered(symbolsByName, file, () => groupBy(file.symbols, (symbol) => symbol.name)).get(name) ?? [];
}

/** Finds the innermost symbol that contains the line, ignoring minor ones. */
export function symbolAround(file: FileScopes, line: number): CodeSymbol | undefined {
  return remembered(symbolsByLine, file, () => {
    const byLine = new Array<CodeSymbol | undefined>(file.lineStarts.length + 1);
    for (const symbol of file.symbols)
      if (!isMinor(symbol.definition)) byLine.fill(symbol, symbol.definition.startLine, symbol.definition.endLine + 1);
    return byLine;
  })[line];
}

/** Finds the symbol whose code contains the use. Offsets decide when several symbols share its line. */
export function enclosingSymbolOf({ at, scope: { file } }: Use): CodeSymbol | undefined {
  const { line } = positionOf(file, at);
  const last = symbolAround(file, line);
  if (!last || last.at <= at || last.definition.line !== line) return last;
  for (let i = firstWhere(file.symbols.length, (n) => file.symbols[n].at > at) - 1; i >= 0; i--) {
    const { definition } = file.symbols[i];
    if (definition.line !== line) break;
    if (!isMinor(definition)) return file.symbols[i];
  }
  return last;
}
