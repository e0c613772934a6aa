/** What differs between two versions, down to symbols and dependencies, and what that affects. */
import type { Definition } from '../../core/chunking/outline';
import { impactOf } from '../../core/graph/impact';
import type { GraphFile } from '../../core/graph/links';
import type { Relations } from '../../core/graph/relations';
import type { CodeSymbol } from '../../core/graph/scopes';
import { retryUntilLoaded } from '../../core/graph/source';
import { compareSymbols, type Version } from '../../core/graph/symbol-changes';
import type { Delta } from '../../core/snapshot/merkle';
import { counted } from '../../core/wording';
import type { ChangedSymbol, Changes } from '../api';
import { usesAtRisk } from './at-risk';
import { affectedFiles, affectedOf, impactNotices, placeOfDefinition } from './places';

const NAMES_GIVEN = 5;

async function versionOf(
  { graph: { source } }: Relations,
  path: string,
): Promise<Version & { symbols: Map<Definition, CodeSymbol> }> {
  const file = source.files.get(path);
  if (!file) return { definitions: [], text: '', symbols: new Map() };
  const [[text], scopes] = await Promise.all([source.textsOf([file]), source.parse(file)]);
  const symbols = new Map(scopes?.symbols.map((symbol) => [symbol.definition, symbol]));
  const [definitions] = scopes ? [[...symbols.keys()]] : await retryUntilLoaded(() => source.definitionsOf([file]));
  return { definitions, text, symbols };
}

export async function changesBetween(
  files: Delta<string>,
  old: Relations,
  now: Relations,
): Promise<Omit<Changes, 'tests'>> {
  const symbols: Delta<ChangedSymbol> = { added: [], modified: [], removed: [] };
  const [modified, removed, edited, gone] = [[], [], [], []] as [CodeSymbol[], CodeSymbol[], GraphFile[], GraphFile[]];
  const redeclared: CodeSymbol[] = [];
  const paths = new Set(Object.values(files).flat());
  for (const path of paths) {
    const [before, after] = [await versionOf(old, path), await versionOf(now, path)];
    const delta = compareSymbols(before, after);
    for (const change of ['added', 'modified', 'removed'] as const)
      for (const definition of delta[change]) {
        const signature = delta.signatures.get(definition);
        const renamedTo = delta.newNames.get(definition);
        symbols[change].push({
          ...placeOfDefinition(path, definition),
          ...(signature && { signature }),
          ...(renamedTo && { renamedTo }),
        });
      }
    for (const definition of delta.modified) modified.push(...[after.symbols.get(definition) ?? []].flat());
    for (const definition of delta.removed) removed.push(...[before.symbols.get(definition) ?? []].flat());
    for (const definition of delta.signatures.keys()) redeclared.push(...[after.symbols.get(definition) ?? []].flat());
    const [oldFile, newFile] = [old, now].map(({ graph }) => graph.source.files.get(path));
    const isUnparsed = after.symbols.size < after.definitions.length;
    if (oldFile && !newFile) gone.push(oldFile);
    else if (oldFile && newFile && (delta.isRestChanged || isUnparsed)) edited.push(newFile);
    await now.graph.source.pace();
  }

  // What used a removed symbol no longer resolves to it, so those uses are looked up in the old graph.
  const impacts = [
    await impactOf(now, modified, { alsoChanged: edited }),
    await impactOf(old, removed, { alsoChanged: gone }),
  ];
  const all = impacts
    .flatMap(({ reached }) => reached.map(affectedOf))
    .filter(({ path }) => now.graph.source.files.has(path))
    .sort((a, b) => a.distance - b.distance);
  const linked = new Set(all.filter(({ isImporter }) => !isImporter).map(({ path }) => path));
  const seen = new Set<string>();
  const affected = all.filter(
    ({ path, container, name, isImporter }) =>
      !(isImporter && linked.has(path)) && seen.size < seen.add(`${path} ${container} ${name}`).size,
  );
  const unsure = [...(await ambiguousUses(now, modified)), ...(await ambiguousUses(old, removed))];
  const names = [...new Set(unsure)];
  const named = `${names.slice(0, NAMES_GIVEN).join(', ')}${names.length > NAMES_GIVEN ? ', …' : ''}`;
  return {
    files,
    symbols,
    dependencies: await changedDependencies(old, now, files),
    atRisk: await usesAtRisk(old, now, { removed, redeclared, paths }),
    affected,
    affectedFiles: affectedFiles(affected),
    notices: [
      ...impacts.flatMap(impactNotices),
      ...(unsure.length > 0
        ? [
            `${counted(unsure.length, 'use')} of a changed name (${named}) could not be resolved, and may be affected too.`,
          ]
        : []),
    ],
  };
}

/** Returns the name once for each ambiguous use. */
async function ambiguousUses({ graph }: Relations, symbols: readonly CodeSymbol[]): Promise<string[]> {
  const found: string[][] = [];
  for (const name of new Set(symbols.map((symbol) => symbol.name))) {
    const resolutions = await graph.resolve(await graph.usesOf(name));
    found.push(resolutions.filter(({ certainty }) => certainty === 'ambiguous').map(() => name));
  }
  return found.flat();
}

/** An unchanged file gains or loses a dependency too, when the file that it imports appears or goes. */
async function changedDependencies(
  old: Relations,
  now: Relations,
  files: Delta<string>,
): Promise<Changes['dependencies']> {
  const sources = new Set(Object.values(files).flat());
  for (const [relations, paths] of [
    [now, files.added],
    [old, files.removed],
  ] as const)
    for (const file of paths.flatMap((path) => relations.graph.source.files.get(path) ?? []))
      for (const { path } of await relations.dependencies.dependentsOf(file)) sources.add(path);

  const targets = async ({ graph, dependencies }: Relations, path: string): Promise<Set<string>> => {
    const file = graph.source.files.get(path);
    return new Set((file ? await dependencies.of(file) : []).map(({ node }) => node.path));
  };
  const changed: Changes['dependencies'] = { added: [], removed: [] };
  for (const from of sources) {
    const [before, after] = [await targets(old, from), await targets(now, from)];
    for (const to of after) if (!before.has(to)) changed.added.push({ from, to });
    for (const to of before) if (!after.has(to)) changed.removed.push({ from, to });
  }
  return changed;
}
