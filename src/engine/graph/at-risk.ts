/** The lines that a change may have broken: what relied on a symbol that is gone, and calls of a changed signature. */
import { qualifiedName } from '../../core/chunking/outline';
import { groupBy } from '../../core/collections';
import { type Reference, significance } from '../../core/graph/graph';
import { positionOf, userOf } from '../../core/graph/positions';
import type { Relations } from '../../core/graph/relations';
import type { CodeSymbol } from '../../core/graph/scopes';
import { lineAround } from '../../core/graph/unlinked';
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

/** Certain ones come first, and source code before tests. */
export async function usesAtRisk(old: Relations, now: Relations, changed: Changed): Promise<UseAtRisk[]> {
  const found: UseAtRisk[][] = [];
  // The members of a removed type are lost with it, and its own name is what must be mended.
  const gone = new Set<unknown>(changed.removed);
  const outermost = changed.removed.filter(({ owner }) => !gone.has(owner));
  for (const symbols of groupBy(outermost, ({ name }) => name).values())
    found.push(await strandedUses(old, now, symbols, changed.paths), await unmatchedMembers(old, now, symbols));
  for (const symbol of changed.redeclared)
    found.push(await Promise.all((await now.callSites(symbol)).map((site) => atRisk(now, site, symbol, 'signature'))));
  const distinct = new Map(found.flat().map((use) => [`${use.line} ${use.symbol} ${use.path}`, use]));
  return [...distinct.values()].sort(
    (a, b) =>
      Number(b.resolved) - Number(a.resolved) ||
      significance(a) - significance(b) ||
      compareText(a.path, b.path) ||
      a.line - b.line,
  );
}

async function atRisk(
  now: Relations,
  reference: Reference,
  { definition }: CodeSymbol,
  why: UseAtRisk['why'],
): Promise<UseAtRisk> {
  const user = userOf(reference.use);
  const within = user && { within: qualifiedName(user.definition) };
  return { ...(await quotedMention(now, reference)), why, symbol: qualifiedName(definition), ...within };
}

/** A line may have moved, so it is known by its text, and a symbol by its name. */
const lineKey = ({ path, text }: Mention): string => `${path}\0${text}`;
const symbolKey = ({ file, definition }: CodeSymbol): string => `${file.path}\0${qualifiedName(definition)}`;

/** The uses of these namesakes' name that now lead nowhere for certain, or to one that they used to hide. */
async function strandedUses(
  old: Relations,
  now: Relations,
  symbols: readonly CodeSymbol[],
  changedPaths: ReadonlySet<string>,
): Promise<UseAtRisk[]> {
  const [{ name }] = symbols;
  const before = new Map<string, { symbol: CodeSymbol; resolved: boolean }>();
  const hidden = new Set<string>();
  for (const symbol of symbols) {
    for (const reference of await old.graph.referencesTo(symbol))
      before.set(lineKey(await quotedMention(old, reference)), { symbol, resolved: reference.resolved });
    for (const base of await old.hierarchy.overridden(symbol)) hidden.add(symbolKey(base));
  }
  const unchanged = new Set<string>();
  for (const use of await old.graph.usesOf(name))
    if (changedPaths.has(use.scope.file.path))
      unchanged.add(lineKey(await quotedMention(old, { use, resolved: false })));

  const uses = await now.graph.usesOf(name);
  const free = new Set((await usesOfOutside(now, name)).map(({ use }) => use));
  const stranded: UseAtRisk[] = [];
  for (const [i, { targets, certainty }] of (await now.graph.resolve(uses)).entries()) {
    const use = uses[i];
    const key = lineKey(await quotedMention(now, { use, resolved: false }));
    const { symbol = symbols[0], resolved = false } = before.get(key) ?? {};
    const base = before.has(key) && targets.find((target) => hidden.has(symbolKey(target)));
    // A line that is new or edited has no earlier link to go by.
    const isSuspect = targets.length === 0 && changedPaths.has(use.scope.file.path) && !unchanged.has(key);
    const isLinked = targets.length > 0 && certainty === 'certain';
    if (base)
      stranded.push({
        ...(await atRisk(now, { use, resolved }, symbol, 'redirected')),
        reaches: qualifiedName(base.definition),
      });
    else if (free.has(use) && !isLinked && (before.has(key) || isSuspect))
      stranded.push(await atRisk(now, { use, resolved }, symbol, 'removed'));
  }
  return stranded;
}

/** The members above and below a removed one that have kept its name. */
async function unmatchedMembers(old: Relations, now: Relations, symbols: readonly CodeSymbol[]): Promise<UseAtRisk[]> {
  const kin = new Map<string, CodeSymbol>();
  for (const symbol of symbols.filter(({ role }) => role !== 'type')) {
    const below = (await old.hierarchy.implementations(symbol)).map(({ node }) => node);
    for (const member of [...(await old.hierarchy.overridden(symbol)), ...below]) kin.set(symbolKey(member), symbol);
  }
  const found: UseAtRisk[] = [];
  for (const member of kin.size > 0 ? await now.graph.named(symbols[0].name) : []) {
    const [{ name, file, at, definition }, removed] = [member, kin.get(symbolKey(member))];
    if (!removed) continue;
    const [text] = await now.graph.source.textsOf([now.graph.fileOf(member)]);
    const mention = { name, kind: 'declaration', path: file.path, ...positionOf(file, at), text: lineAround(text, at) };
    const about = { symbol: qualifiedName(removed.definition), within: qualifiedName(definition) };
    found.push({ ...mention, resolved: true, why: 'unmatched', ...about });
  }
  return found;
}
