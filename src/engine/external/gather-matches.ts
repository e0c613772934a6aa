/** For an exact search over many repos: applies the query's conditions to one repo after another. */

import { pacer } from '../../core/async';
import { sum } from '../../core/collections';
import { docsHolding } from '../../core/ngram/trigrams';
import { type Condition, conditionsIn, evaluate } from '../../core/query/expression';
import { Matcher } from '../../core/query/matcher';
import type { Query } from '../../core/query/query';
import { Corpus, type WantedFile } from '../../core/rank/corpus';
import { TermIndex } from '../../core/rank/term-index';
import type { Segment } from '../../core/segment/reader';
import { counted, grouped } from '../../core/wording';
import type { SearchParams } from '../api';
import type { SearchInputs } from '../search/context';
import { applyConditions, type Filtered, LINES_COUNTED } from '../search/filter';
import { type Contents, countFiles } from '../search/index-cache';
import { verdictByPath } from '../search/left-out';
import { placesOfExample } from '../search/like';
import type { RepoRecord } from '../storage/records';
import { type Gathered, gatherFiles } from './gathering';

const MOST = { files: 5000, docsHeld: 200_000 };

interface RepoMatches extends Pick<Filtered, 'stopped'> {
  contents: Contents;
  files: WantedFile[];
  lines: number;
}

/** Yields each repo in turn. `matches` is absent if the trigrams rule out all of the repo's docs. */
export async function* matchesByRepo(
  context: SearchInputs,
  query: Query,
  deadline: number,
): AsyncGenerator<{ repo: RepoRecord; matches?: RepoMatches }> {
  const { repos, cache, reader, signal } = context;
  const [pace, verdict, mayMatchIn] = [
    pacer(signal),
    verdictByPath(query, context.allRepos),
    trigramTest(context, query),
  ];
  for (const repo of repos) {
    await pace();
    const segments = await Promise.all((repo.index?.segments ?? []).map((id) => cache.catalog.open(id, reader)));
    const possible = (await Promise.all(segments.map(mayMatchIn))).flat();
    if (possible.length === 0) {
      yield { repo };
      continue;
    }
    const [contents, keys] = [await cache.contentsOf([repo], reader), new Set(possible)];
    const wanted = contents.wanted.filter(
      ({ doc, listed }) => keys.has(doc.key) && verdict(repo, listed.path) !== false,
    );
    const corpus = new Corpus(contents.parts, wanted);
    const scanTimeoutMs = deadline - performance.now();
    const within = { ...context, repos: [repo], corpus, terms: new TermIndex(corpus, reader), scanTimeoutMs };
    const { filter, lines, stopped } = await applyConditions(within, query, Number.POSITIVE_INFINITY);
    const admitted = new Set(corpus.files.flatMap(({ index, path }) => (filter.files[index] ? path : [])));
    const files = wanted.filter(({ listed }) => admitted.has(listed.path));
    yield {
      repo,
      matches: { contents, files, stopped, lines: sum([...lines.values()].map((one) => one.lines.length)) },
    };
  }
}

/** Gives the keys of a segment's docs that its trigrams do not rule out. */
function trigramTest({ reader }: SearchInputs, { expression }: Query): (segment: Segment) => Promise<string[]> {
  const literals = conditionsIn(expression).flatMap((condition) =>
    condition.name === 'text' ? { condition, literals: new Matcher(condition.pattern).literals } : [],
  );
  return async (segment) => {
    const holding = new Map<Condition, Set<number>>();
    for (const one of literals) {
      const ordinals = await docsHolding(one.literals, (key) => reader.list(segment, 'trigrams', key));
      if (ordinals) holding.set(one.condition, new Set(ordinals));
    }
    const mayMatch = (ordinal: number): boolean =>
      evaluate(expression, (condition) => (holding.get(condition)?.has(ordinal) === false ? false : undefined)) !==
      false;
    return segment.docs.flatMap(({ key, ordinal }) => (mayMatch(ordinal) ? key : []));
  };
}

export async function gatherMatches(context: SearchInputs, query: Query, params: SearchParams): Promise<Gathered> {
  const { repos, scanTimeoutMs } = context;
  const gathering = await gatherFiles(context, query.like ? await placesOfExample(context, query.like) : [], 0);
  if (conditionsIn(query.expression).length === 0) return { corpus: gathering.corpus(), notes: [] };
  const deadline = performance.now() + scanTimeoutMs;
  // The offset plays no part, since the files that are gathered decide the order of the lines.
  const enough = params.countByFile
    ? Number.POSITIVE_INFINITY
    : Math.max(LINES_COUNTED, params.lineLimit ?? params.limit);
  let [searched, lines] = [0, 0];
  let stopped: Filtered['stopped'];
  for await (const { matches } of matchesByRepo(context, query, deadline)) {
    if (matches) gathering.add(matches.contents, matches.files);
    searched++;
    lines += matches?.lines ?? 0;
    const isFull = lines > enough || gathering.size > MOST.files || gathering.docsHeld > MOST.docsHeld;
    const why = matches?.stopped?.why ?? (isFull ? 'enough' : performance.now() > deadline ? 'time' : undefined);
    if (!why) continue;
    const files = (matches?.stopped?.files ?? 0) + countFiles(repos.slice(searched));
    if (files > 0) stopped = { why, files };
    break;
  }
  const message = `Only the first ${grouped(searched)} of ${counted(repos.length, 'repo')} were searched. A narrower query, or repo:, reaches the others.`;
  return {
    corpus: gathering.corpus(),
    stopped,
    notes: stopped && searched < repos.length ? [{ kind: 'other-repos', message }] : [],
  };
}
