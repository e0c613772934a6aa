/** The lines that a change may have broken: uses of what it removed, and calls of what has another signature. */
import { qualifiedName } from '../../core/chunking/outline';
import { groupBy } from '../../core/collections';
import type { Reference } from '../../core/graph/graph';
import { userOf } from '../../core/graph/positions';
import type { Relations } from '../../core/graph/relations';
import type { CodeSymbol } from '../../core/graph/scopes';
import { compareText } from '../../core/paths';
import type { Mention, UseAtRisk } from '../api';
import { quotedMention } from './places';
import { usesOfOutside } from './uses';

interface Changed {
  /** In the old graph. */
  removed: readonly CodeSymbol[];
  /** In the new graph: those whose signatures differ. */
  redeclared: readonly CodeSymbol[];
  paths: ReadonlySet<string>;
}

export async function usesAtRisk(old: Relations, now: Relations, changed: Changed): Promise<UseAtRisk[]> {
  const found: UseAtRisk[] = [];
  const add = async (reference: Reference, { definition }: CodeSymbol, why: UseAtRisk['why']): Promise<void> => {
    const user = userOf(reference.use);
    const within = user && { within: qualifiedName(user.definition) };
    found.push({ ...(await quotedMention(now, reference)), why, symbol: qualifiedName(definition), ...within });
  };
  // The members of a removed type are lost with it, and its own name is what must be mended.
  const gone = new Set<unknown>(changed.removed);
  const outermost = changed.removed.filter(({ owner }) => !gone.has(owner));
  for (const symbols of groupBy(outermost, ({ name }) => name).values())
    for (const { symbol, ...reference } of await strandedUses(old, now, symbols, changed.paths))
      await add(reference, symbol, 'removed');
  for (const symbol of changed.redeclared)
    for (const site of await now.callSites(symbol)) await add(site, symbol, 'signature');
  const distinct = new Map(found.map((use) => [`${use.line} ${use.symbol} ${use.path}`, use]));
  return [...distinct.values()].sort((a, b) => compareText(a.path, b.path) || a.line - b.line);
}

/** A line may have moved, so it is known by its text. */
const keyOf = ({ path, text }: Mention): string => `${path}\0${text}`;

/** The uses of these namesakes' name that no longer lead to a definition for certain. */
async function strandedUses(
  old: Relations,
  now: Relations,
  symbols: readonly CodeSymbol[],
  changedPaths: ReadonlySet<string>,
): Promise<(Reference & { symbol: CodeSymbol })[]> {
  const before = new Map<string, { symbol: CodeSymbol; resolved: boolean }>();
  for (const symbol of symbols)
    for (const reference of await old.graph.referencesTo(symbol))
      before.set(keyOf(await quotedMention(old, reference)), { symbol, resolved: reference.resolved });
  const unchanged = new Set<string>();
  const [{ name }] = symbols;
  for (const use of await old.graph.usesOf(name))
    if (changedPaths.has(use.scope.file.path)) unchanged.add(keyOf(await quotedMention(old, { use, resolved: false })));

  const uses = (await usesOfOutside(now, name)).map(({ use }) => use);
  const stranded: (Reference & { symbol: CodeSymbol })[] = [];
  for (const [i, { targets, certainty }] of (await now.graph.resolve(uses)).entries()) {
    if (targets.length > 0 && certainty === 'certain') continue;
    const use = uses[i];
    const key = keyOf(await quotedMention(now, { use, resolved: false }));
    const known = before.get(key);
    // A line that is new or edited has no earlier link to go by.
    const isSuspect = targets.length === 0 && changedPaths.has(use.scope.file.path) && !unchanged.has(key);
    if (known || isSuspect)
      stranded.push({ use, symbol: known?.symbol ?? symbols[0], resolved: known?.resolved ?? false });
  }
  return stranded;
}
