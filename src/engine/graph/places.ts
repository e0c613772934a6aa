/** Converts the graph's nodes into the API's places. */
import type { Definition } from '../../core/chunking/outline';
import { groupBy } from '../../core/collections';
import { type Edge, type GraphNode, isSymbolNode, type Reference, roleRank } from '../../core/graph/graph';
import { isTestFile } from '../../core/graph/guesser';
import { type Impact, MOST_AFFECTED, type Reached } from '../../core/graph/impact';
import { positionOf } from '../../core/graph/positions';
import type { Relations } from '../../core/graph/relations';
import type { Binding, CodeSymbol } from '../../core/graph/scopes';
import { lineAround } from '../../core/graph/unlinked';
import { isTestSupport } from '../../core/inclusion/role';
import { fileName, type RepoPath } from '../../core/paths';
import { counted } from '../../core/wording';
import type { Affected, AffectedFile, Caller, Mention, Place, Related } from '../api';

export function placeOfDefinition(path: RepoPath, { name, kind, line, endLine, container }: Definition): Place {
  return { name, kind, path, line, endLine, ...(container && { container }) };
}

export function placeOf(node: GraphNode): Place {
  if (isSymbolNode(node)) return placeOfDefinition(node.file.path, node.definition);
  return { name: fileName(node.path), kind: 'file', path: node.path, line: 1 };
}

/** Rust keeps tests beside the code, in a module of their own. */
const isInTests = (binding: Binding | undefined): boolean =>
  binding !== undefined &&
  ((binding.definition?.kind === 'module' && /^tests?$/.test(binding.name)) || isInTests(binding.owner));

export function relatedOf({ node, resolved, isImporter }: Edge): Related {
  const isTest = isSymbolNode(node) ? isTestFile(node.file) || isInTests(node) : isTestFile(node);
  return { ...placeOf(node), resolved, isTest, ...(isImporter && { isImporter }) };
}

export function affectedOf(reached: Reached): Affected {
  return { ...relatedOf(reached), distance: reached.distance };
}

/** `affected` is in order of distance, and so is the result. */
export function affectedFiles(affected: readonly Affected[]): AffectedFile[] {
  return [...groupBy(affected, ({ path }) => path)].map(([path, places]) => ({
    path,
    count: places.length,
    distance: places[0].distance,
    resolved: places.some(({ resolved }) => resolved),
    hasTests: places.some(({ isTest }) => isTest) && !isTestSupport(path),
  }));
}

export function impactNotices({ reached, stoppedBy }: Impact): string[] {
  if (stoppedBy === 'count')
    return [`Impact stops following callers after ${counted(MOST_AFFECTED, 'place')}. More may be affected.`];
  return stoppedBy
    ? [`Impact stops after ${counted(reached.at(-1)?.distance ?? 0, 'step')}. More may be affected.`]
    : [];
}

export function mentionOf({ use: { name, kind, at, scope }, resolved }: Reference): Mention {
  return { name, kind, path: scope.file.path, ...positionOf(scope.file, at), resolved };
}

export async function quotedMention({ graph }: Relations, reference: Reference): Promise<Mention & { text: string }> {
  const { at, scope } = reference.use;
  const [text] = await graph.source.textsOf([graph.resolver.lookup.fileOf(scope.file)]);
  return { ...mentionOf(reference), text: lineAround(text, at) };
}

/** `symbol` is undefined for a file's callers, which have no lines of their own. */
export async function callersOf(
  relations: Relations,
  symbol: CodeSymbol | undefined,
  edges: readonly Edge[],
): Promise<Caller[]> {
  const sites = groupBy(symbol ? await relations.callSites(symbol) : [], ({ node }) => node);
  const callers: Caller[] = [];
  for (const edge of edges) {
    const mentions = await Promise.all((sites.get(edge.node) ?? []).map((site) => quotedMention(relations, site)));
    const calls = [...new Map(mentions.map(({ line, text }) => [line, { line, text }])).values()];
    callers.push({ ...relatedOf(edge), calls: calls.sort((a, b) => a.line - b.line) });
  }
  return callers;
}

export const byRole = (a: Place, b: Place): number => roleRank(a) - roleRank(b);
