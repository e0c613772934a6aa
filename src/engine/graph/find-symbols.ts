/** Finds definitions by fuzzy matching on their names. */
import fuzzysort from 'fuzzysort';
import { type Definition, isMinor } from '../../core/chunking/outline';
import { roleRank } from '../../core/graph/graph';
import { NAME_KEY } from '../../core/graph/names';
import { nameWithoutExtension } from '../../core/paths';
import type { Place } from '../api';
import { placeOfDefinition } from './places';
import type { StoredGraph } from './stored-graph';

const FOUND = 50;
/** A qualified name is looked for in this many defining files, since most will have the wrong container. */
const FILES_FOR_QUALIFIED_NAME = 500;

/** `graphs` are by repo id. As in `Flask.make_response`, a container or a module can stand before the name. */
export async function fuzzyMatches(
  graphs: ReadonlyMap<string, StoredGraph>,
  typed: string,
): Promise<(Place & { repoId: string })[]> {
  const [, qualifier, name] = /(\w+)(?:\.|::|#|->)([^.:#>]+?)(?:\(\))?$/.exec(typed) ?? [];
  const found = [];
  for (const [repoId, graph] of graphs) {
    // Some names have a dot of their own.
    const matches = [...(await matchesIn(graph, typed)), ...(qualifier ? await matchesIn(graph, name, qualifier) : [])];
    found.push(...matches.map(({ place, score }) => ({ place: { ...place, repoId }, score })));
  }
  return found
    .sort((a, b) => b.score - a.score)
    .slice(0, FOUND)
    .map(({ place }) => place);
}

async function matchesIn(
  graph: StoredGraph,
  typed: string,
  qualifier?: string,
): Promise<{ place: Place; score: number }[]> {
  // Names are filtered first, since fuzzysort caches a large record for each one that it is given.
  const letters = [...typed.toLowerCase()].filter((letter) => /[a-z\d]/.test(letter));
  const mayMatch = (name: string): boolean => {
    const lower = name.toLowerCase();
    return /\P{ASCII}/u.test(name) || letters.every((letter) => lower.includes(letter));
  };
  const qualifierScore = (path: string, { container = nameWithoutExtension(path) }: Definition): number =>
    qualifier ? (fuzzysort.single(qualifier, container)?.score ?? 0) : 1;
  const names = (await graph.definedNames()).filter(mayMatch);
  const candidates = [];
  for (const { target: name, score } of fuzzysort.go(typed, names, { threshold: 0.2, limit: 2 * FOUND }))
    for (const file of await graph.filesWith(NAME_KEY.defines + name))
      candidates.push({ name, file, score: score - roleRank(file) / 40 });
  const best = candidates.sort((a, b) => b.score - a.score).slice(0, qualifier ? FILES_FOR_QUALIFIED_NAME : FOUND);
  const outlines = await graph.definitionsOf(best.map(({ file }) => file));
  const found = best.flatMap(({ name, file: { path }, score }, i) =>
    outlines[i]
      .filter((one) => one.name === name && qualifierScore(path, one) > 0)
      .map((one) => ({
        place: placeOfDefinition(path, one),
        score: score * qualifierScore(path, one) - Number(isMinor(one)) / 20,
      })),
  );
  fuzzysort.cleanup();
  return found;
}
