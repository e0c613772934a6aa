/** The lines that a change may have broken: what relied on a symbol that is gone, and calls of a changed signature. */
import { qualifiedName } from '../../core/chunking/outline';
import { groupBy } from '../../core/collections';
import { type Reference, roleRank } from '../../core/graph/graph';
import { enclosingSymbolOf, positionOf } from '../../core/graph/positions';
import type { Relations } from '../../core/graph/relations';
import type { CodeSymbol, Use } from '../../core/graph/scopes';
import { lineAround } from '../../core/graph/unlinked';
import { compareText } from '../../core/paths';
import type { UseAtRisk } from '../api';
import { quotedMention } from './places';
import { unboundUses } from './uses';

const CONTEXT = 100;
const SEVERAL_WORDS = /[a-z][A-Z]|[a-z]_[a-z]/;

interface Changed {
  /** The removed symbols, as nodes of the old graph. */
  removed: readonly CodeSymbol[];
  /** The symbols whose signatures have changed, as nodes of the new graph. */
  redeclared: readonly CodeSymbol[];
  paths: ReadonlySet<string>;
}

/** Certain ones come first, and source code before tests. */
export async function usesAtRisk(old: Relations, now: Relations, changed: Changed): Promise<UseAtRisk[]> {
  const found: UseAtRisk[][] = [];
  // A removed type's members are skipped, since the uses of the type's own name are what must be fixed.
  const types = new Set(changed.removed.filter(({ role }) => role === 'type').map(({ name }) => name));
  const gone = new Set<unknown>(changed.removed);
  const outermost = changed.removed.filter(
    ({ owner, definition }) => !gone.has(owner) && !types.has(definition.container ?? ''),
  );
  for (const symbols of groupBy(outermost, ({ name }) => name).values())
    found.push(await brokenUses(old, now, symbols, changed.paths), await unmatchedMembers(old, now, symbols));
  for (const symbol of changed.redeclared)
    found.push(await Promise.all((await now.callSites(symbol)).map((site) => atRisk(now, site, symbol, 'signature'))));
  const distinct = new Map(found.flat().map((use) => [`${use.line} ${use.symbol} ${use.path}`, use]));
  return [...distinct.values()].sort(
    (a, b) =>
      Number(b.resolved) - Number(a.resolved) ||
      roleRank(a) - roleRank(b) ||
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
  const user = enclosingSymbolOf(reference.use);
  const within = user && { within: qualifiedName(user.definition) };
  return { ...(await quotedMention(now, reference)), why, symbol: qualifiedName(definition), ...within };
}

/** A use may have moved to another line, so it is identified by the text before and after it on its line. */
async function contextOf({ graph }: Relations, { at, scope: { file } }: Use): Promise<string> {
  const [text] = await graph.source.textsOf([graph.resolver.lookup.fileOf(file)]);
  const before = text.slice(Math.max(text.lastIndexOf('\n', at) + 1, at - CONTEXT), at);
  return `${before.trimStart()}\0${text.slice(at, at + CONTEXT).split('\n')[0]}`;
}

const symbolKey = ({ file, definition }: CodeSymbol): string => `${file.path}\0${qualifiedName(definition)}`;

/** Finds the uses of these symbols' name that no longer resolve, or now resolve to a member that they overrode. */
async function brokenUses(
  old: Relations,
  now: Relations,
  symbols: readonly CodeSymbol[],
  changedPaths: ReadonlySet<string>,
): Promise<UseAtRisk[]> {
  const [{ name }] = symbols;
  // A use can move between changed files, so the key has a path only for an unchanged file.
  const keyOf = async (relations: Relations, use: Use): Promise<string> => {
    const { path } = use.scope.file;
    return `${changedPaths.has(path) ? '' : path}\0${await contextOf(relations, use)}`;
  };
  const before = new Map<string, { symbol: CodeSymbol; resolved: boolean }>();
  const [hidden, users] = [new Set<string>(), new Set<string>()];
  for (const symbol of symbols) {
    for (const { use, resolved } of await old.graph.referencesTo(symbol)) {
      before.set(await keyOf(old, use), { symbol, resolved });
      users.add(use.scope.file.path);
    }
    for (const base of await old.hierarchy.overridden(symbol)) hidden.add(symbolKey(base));
  }
  const earlier = new Set<string>();
  for (const use of await old.graph.usesOf(name)) earlier.add(await keyOf(old, use));
  const stillDefined = new Set((await now.graph.named(name)).map(({ definition }) => qualifiedName(definition)));

  const uses = await now.graph.usesOf(name);
  const free = new Set((await unboundUses(now, name)).map(({ use }) => use));
  const stranded: UseAtRisk[] = [];
  for (const [i, { targets, certainty }] of (await now.graph.resolve(uses)).entries()) {
    const use = uses[i];
    const key = await keyOf(now, use);
    const { symbol = symbols[0], resolved = false } = before.get(key) ?? {};
    const base = before.has(key) && targets.find((target) => hidden.has(symbolKey(target)));
    // A new or edited use has no earlier link, and a one-word member name could belong to any type.
    const mayReferToIt = users.has(use.scope.file.path) || (use.of ? SEVERAL_WORDS.test(name) : !symbol.owner);
    const isSuspect = targets.length === 0 && stillDefined.size === 0 && !earlier.has(key) && mayReferToIt;
    // A link that was a guess, and now leads to the moved symbol, is no worse than before.
    const hasFollowed = !resolved && targets.length > 0 && stillDefined.has(qualifiedName(symbol.definition));
    const isLinked = hasFollowed || (targets.length > 0 && certainty === 'certain');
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

/** Finds the members that a removed one overrode or was overridden by, and that still have its name. */
async function unmatchedMembers(old: Relations, now: Relations, symbols: readonly CodeSymbol[]): Promise<UseAtRisk[]> {
  const removedByRelative = new Map<string, CodeSymbol>();
  for (const symbol of symbols.filter(({ role }) => role !== 'type')) {
    const below = (await old.hierarchy.implementations(symbol)).map(({ node }) => node);
    for (const member of [...(await old.hierarchy.overridden(symbol)), ...below])
      removedByRelative.set(symbolKey(member), symbol);
  }
  const members = removedByRelative.size > 0 ? await now.graph.named(symbols[0].name) : [];
  const present = new Set(members.map(({ definition }) => qualifiedName(definition)));
  const found: UseAtRisk[] = [];
  for (const member of members) {
    const [{ name, file, at, definition }, removed] = [member, removedByRelative.get(symbolKey(member))];
    // A removed member that is still present has only moved to another file.
    if (!removed || present.has(qualifiedName(removed.definition))) continue;
    const [text] = await now.graph.source.textsOf([now.graph.fileOf(member)]);
    const mention = { name, kind: 'declaration', path: file.path, ...positionOf(file, at), text: lineAround(text, at) };
    const about = { symbol: qualifiedName(removed.definition), within: qualifiedName(definition) };
    found.push({ ...mention, resolved: true, why: 'unmatched', ...about });
  }
  return found;
}
