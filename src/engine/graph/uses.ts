/** Sorts every line that has a name into definitions, references and the rest. */
import { groupBy } from '../../core/collections';
import { TidemarkError } from '../../core/errors';
import type { Reference } from '../../core/graph/graph';
import type { GraphFile } from '../../core/graph/links';
import { positionOf, symbolsNamed } from '../../core/graph/positions';
import type { Relations } from '../../core/graph/relations';
import type { CodeSymbol, Use } from '../../core/graph/scopes';
import { mapUntilLoaded, retryUntilLoaded } from '../../core/graph/source';
import { lineAround, unlinkedLines } from '../../core/graph/unlinked';
import { declared } from '../../core/graph/values';
import { compareText } from '../../core/paths';
import { counted } from '../../core/wording';
import type { Mention, Place, SymbolUses, Uses } from '../api';
import { chooseNamesake, type FileAndLine } from './namesakes';
import { byRole, mentionOf, placeOf, placeOfDefinition, relatedOf } from './places';

const MOST_UNLINKED = 50_000;

/** The name may be qualified by its container, as in `Router.add`, by a subtype of that, or by its module. */
export async function symbolsMatching(
  { graph }: Relations,
  written: string,
): Promise<{ name: string; container?: string; symbols: CodeSymbol[] }> {
  const typed = written.trim().replace(/\(\)$/, '');
  const isWhole = (await retryUntilLoaded(() => graph.source.filesDefining(typed))).length > 0;
  const [name, container] = isWhole
    ? [typed]
    : typed
        .split(/\.|::|(?<=\w)#/)
        .filter(Boolean)
        .reverse();
  if (!name) throw new TidemarkError('bad-argument', 'Give the name of a symbol.');
  // An index of an earlier recipe does not list every kind of definition.
  const holders = await graph.parseAll(await graph.holders(name));
  const definingFiles = new Set([...(await graph.named(name)).map(({ file }) => file), ...holders]);
  const all = [...definingFiles].flatMap((file) => symbolsNamed(file, name));
  if (container === undefined) return { name, symbols: all };
  const own = all.filter(({ definition }) => definition.container === container);
  if (own.length > 0) return { name, container, symbols: own };
  const types = await graph.named(container);
  const inherited = await retryUntilLoaded(() =>
    types.flatMap((type) => graph.resolver.lookup.membersOf(declared(type), name)),
  );
  const isInModule = ({ file, owner }: CodeSymbol): boolean => !owner && file.path.split(/[/.]/).includes(container);
  return {
    name,
    container,
    symbols: all.filter((one) => isInModule(one) || inherited.some(({ binding }) => binding === one)),
  };
}

export async function symbolUses(relations: Relations, typed: string, at?: FileAndLine): Promise<SymbolUses> {
  const { graph } = relations;
  const { name, container, symbols } = await symbolsMatching(relations, typed);
  if (at && symbols.length > 0) {
    const { chosen, notices } = await chooseNamesake(relations, symbols, at);
    const definitions = chosen.map(placeOf).sort(byRole);
    const uses = await usesOf(relations, name, chosen, definitions);
    return { definitions, ...uses, notices: [...notices, ...uses.notices] };
  }
  const parsed = new Set(symbols.map(({ file }) => file.path));
  const unparsed = (await retryUntilLoaded(() => graph.source.filesDefining(name))).filter(
    ({ path }) => !parsed.has(path),
  );
  const stored = (await retryUntilLoaded(() => graph.source.definitionsOf(unparsed))).flatMap((outline, i) =>
    outline
      .filter((one) => one.name === name && (container === undefined || one.container === container))
      .map((one) => placeOfDefinition(unparsed[i].path, one)),
  );
  const definitions = [...symbols.map(placeOf), ...stored].sort(byRole);
  const outside = definitions.length === 0 && container === undefined ? await unboundUses(relations, name) : [];
  return { definitions, ...(await usesOf(relations, name, symbols, definitions, outside)) };
}

/** Finds the uses of a name that are not bound in the repo, such as the calls of a library's function. */
export async function unboundUses({ graph }: Relations, name: string): Promise<Reference[]> {
  const uses = await graph.usesOf(name);
  const isLocal = await mapUntilLoaded(
    graph.source,
    uses,
    (use) => use.isKey || graph.resolver.lookup.find(use).some(({ binding }) => binding.role !== 'alias'),
  );
  return uses.filter((_, i) => !isLocal[i]).map((use) => ({ use, resolved: false }));
}

/** The lines of `definitions` are left out. Other declarations of `symbols` are listed as references. */
export async function usesOf(
  relations: Relations,
  name: string,
  symbols: readonly CodeSymbol[],
  definitions: readonly Place[],
  more: readonly Reference[] = [],
): Promise<Uses> {
  const { graph, hierarchy } = relations;
  const byUse = new Map<Use, Reference>(more.map((reference) => [reference.use, reference]));
  const implementations = new Map<CodeSymbol, boolean>();
  for (const symbol of symbols) {
    for (const reference of await relations.references(symbol))
      if (!byUse.get(reference.use)?.resolved) byUse.set(reference.use, reference);
    for (const { node, resolved } of await hierarchy.implementations(symbol)) implementations.set(node, resolved);
    await graph.source.pace();
  }
  const listed = new Set(definitions.map(({ path, line }) => `${line} ${path}`));
  const declarations = symbols
    .filter(({ file, definition }) => !listed.has(`${definition.line} ${file.path}`))
    .map(({ file, at }) => ({
      file,
      at,
      mention: { name, kind: 'declaration', path: file.path, ...positionOf(file, at), resolved: true },
    }));
  const mentions = [...byUse.values()].map((one) => ({
    file: one.use.scope.file,
    at: one.use.at,
    mention: mentionOf(one),
  }));

  const references: Mention[] = [];
  const byFile = groupBy([...declarations, ...mentions], ({ file }) => graph.resolver.lookup.fileOf(file));
  for (const [file, found] of [...byFile].sort(([a], [b]) => compareText(a.path, b.path))) {
    const [text] = await graph.source.textsOf([file]);
    found.sort((a, b) => a.at - b.at || Number(b.mention.resolved) - Number(a.mention.resolved));
    for (const [i, { at, mention }] of found.entries()) {
      // `{ name }` is two uses in one word.
      if (found[i - 1]?.at !== at) references.push({ ...mention, text: lineAround(text, at) });
      listed.add(`${mention.line} ${file.path}`);
    }
  }
  const isListed = ({ path }: GraphFile, line: number): boolean => listed.has(`${line} ${path}`);
  const { lines, filesLeft } = await unlinkedLines(graph, name, isListed, MOST_UNLINKED);
  const ofOverrides = await overrideLines(relations, symbols);
  return {
    // Imports go last, since they say least about how the symbol is used.
    references: references.sort((a, b) => Number(a.kind === 'import') - Number(b.kind === 'import')),
    unlinked: lines.map((one) => (ofOverrides.has(`${one.line} ${one.path}`) ? { ...one, isOverride: true } : one)),
    implementations: [...implementations].map(([node, resolved]) => relatedOf({ node, resolved })),
    notices:
      filesLeft > 0
        ? [
            `The list stops after ${counted(lines.length, 'other line')}. ${counted(filesLeft, 'more file has', 'more files have')} the name.`,
          ]
        : [],
  };
}

/** Finds the lines that declare or use a member that overrides these symbols or is overridden by them. */
async function overrideLines({ graph, hierarchy }: Relations, symbols: readonly CodeSymbol[]): Promise<Set<string>> {
  const family = await hierarchy.family(symbols.filter(({ role }) => role !== 'type'));
  for (const symbol of symbols) family.delete(symbol);
  const lines = new Set<string>();
  for (const member of family) {
    lines.add(`${member.definition.line} ${member.file.path}`);
    for (const { line, path } of (await graph.referencesTo(member)).map(mentionOf)) lines.add(`${line} ${path}`);
  }
  return lines;
}
