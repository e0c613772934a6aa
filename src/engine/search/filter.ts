/** Applies a query's conditions to the files of a corpus. It reads only the texts that the index cannot rule out. */
import { pMapIterable } from 'p-map';
import type { Definition } from '../../core/chunking/outline';
import { withCarriageReturns } from '../../core/inclusion/line-ends';
import { wholeName } from '../../core/keyword/terms';
import { type Condition, conditionsIn, type Expression, evaluate } from '../../core/query/expression';
import type { Matched, MatchedLines, Matcher, RegexLimits } from '../../core/query/matcher';
import { type Query, soughtPatterns } from '../../core/query/query';
import { linesOf, type Selection, select, WHOLE_FILE } from '../../core/query/selection';
import { type Corpus, type CorpusDoc, type CorpusFile, compareFiles } from '../../core/rank/corpus';
import type { Filter } from '../../core/rank/rank';
import { type ConditionTest, testFor } from './conditions';
import type { Needs, Stop } from './context';

const BATCH = { docs: 500, chunks: 2500 };
/** The regex timeout per batch. Even with a worker's start-up, a runaway regex stops within two seconds. */
const BACKTRACK_MS = 1400;
const LINES_COUNTED = 20_000;

/** A file's hits, in a query with a phrase or a regex. */
export interface FileLines {
  /** The line numbers, in ascending order. */
  lines: number[];
  matches: [Matcher, MatchedLines][];
  /** The round that found the file, from 0. Each round reads `LINES_COUNTED` lines, and later pages can need more. */
  round: number;
}

export interface Filtered {
  filter: Filter;
  lines: Map<CorpusFile, FileLines>;
  stopped?: Stop;
}

/** What has been read of a doc. A condition in `unfinished` may match more lines than `matched` has. */
interface Scanned {
  matched: Map<Condition, MatchedLines>;
  unfinished: Map<Condition, Matched['stop']>;
  definitions: Definition[];
}

type Tests = ReadonlyMap<Condition, ConditionTest>;
type ScanContext = Needs<'cache' | 'reader' | 'regexWorkers' | 'stats' | 'pace'>;

export async function applyConditions(
  context: ScanContext &
    Needs<'corpus' | 'terms' | 'repos' | 'allRepos' | 'scanTimeoutMs' | 'changed' | 'views' | 'signal' | 'lacks'>,
  query: Query,
  limit: number,
): Promise<Filtered> {
  const { corpus } = context;
  const { expression } = query;
  const scopes = new Map<CorpusFile, Selection['scope']>();
  const filter: Filter = { isSufficient: !query.text && !query.like };
  const filtered: Filtered = { filter, lines: new Map() };
  const conditions = conditionsIn(expression);
  if (conditions.length === 0) return filtered;
  const admitted = new Set<number>();
  filter.files = admitted;
  const tests = new Map(await Promise.all(conditions.map(async (one) => [one, await testFor(context, one)] as const)));
  const wantsLines = soughtPatterns(query).length > 0;
  const sought = conditionsIn(expression, { sought: true });
  if (sought.some(({ name }) => name === 'symbol')) {
    filter.chunk = (file, chunk) => scopes.get(file)?.some((defining) => defining.chunk === chunk) ?? true;
    filter.defining = (file) => scopes.get(file)?.map(({ chunk }) => chunk) ?? [];
  }

  let [counted, round] = [0, 0];
  /** Returns whether the file's hits are all known. */
  const admit = (file: CorpusFile, scanned?: Scanned): boolean => {
    const selection = select(expression, (condition) => selectionBy(corpus, tests, condition, file, scanned));
    if (!selection) return selection === false;
    admitted.add(file.index);
    if (selection.scope) scopes.set(file, selection.scope);
    if (!wantsLines) return true;
    const lines = [...new Set(linesOf(selection))].sort((a, b) => a - b);
    // A file that only a filter has admitted, as in `"x" OR lang:go`, is shown by its first line.
    if (lines.length === 0 && file.content.doc.chunkCount > 0)
      lines.push(corpus.column('startLine', file.content.first));
    filtered.lines.set(file, { lines, matches: matchesOf(tests, sought, scanned), round });
    counted += lines.length;
    return !scanned?.unfinished.size;
  };

  const pending: CorpusFile[] = [];
  // A repo that `changed:` cannot be answered for is not searched, or all of it would meet `-changed:`.
  const comparisons = [...context.changed.values()];
  for (const file of filesToTest(corpus, expression, tests)) {
    if (comparisons.some(({ answers }) => !answers.has(file.repoId))) continue;
    const verdict = evaluate(expression, (condition) => verdictOn(tests.get(condition) as ConditionTest, file));
    if (verdict === undefined || (verdict && wantsLines)) pending.push(file);
    else if (verdict) admit(file);
  }
  pending.sort(compareFiles);
  const deadline = performance.now() + context.scanTimeoutMs;
  const over = new AbortController();
  const signal = AbortSignal.any([over.signal, ...(context.signal ? [context.signal] : [])]);
  const scanBatch = async (batch: CorpusFile[]): Promise<[CorpusFile[], Map<CorpusDoc, Scanned>]> => {
    const limits = { signal, timeoutMs: Math.max(BACKTRACK_MS, deadline - performance.now()) };
    return [batch, await scan(context, tests, [...new Set(batch.map(({ content }) => content))], limits)];
  };
  let done = 0;
  try {
    // Batches are scanned on all cores, and counted in order.
    const ahead = { concurrency: context.regexWorkers.size };
    for await (const [batch, scanned] of pMapIterable(batchesOf(pending), scanBatch, ahead)) {
      const unfinished = batch.filter((file) => !admit(file, scanned.get(file.content)));
      done += batch.length;
      const files = pending.length - done + unfinished.length;
      const [why] = scanned.get(unfinished[0]?.content)?.unfinished.values() ?? [];
      if (Number.isFinite(limit)) round = Math.max(0, Math.ceil(counted / LINES_COUNTED) - 1);
      if (why) filtered.stopped = { why, files };
      else if (files > 0 && round > 0 && round * LINES_COUNTED >= limit) filtered.stopped = { why: 'enough', files };
      else if (files > 0 && performance.now() > deadline) filtered.stopped = { why: 'time', files };
      if (filtered.stopped) break;
    }
  } finally {
    over.abort();
  }
  return filtered;
}

/** If the index limits a condition that every hit must meet to some docs, no other doc's files are looked at. */
function filesToTest(corpus: Corpus, expression: Expression, tests: Tests): CorpusFile[] {
  const docsFor = (one: Expression): CorpusDoc[] | undefined => {
    if ('operand' in one) return undefined;
    if (!('operands' in one)) {
      const test = tests.get(one) as ConditionTest;
      return test.kind === 'file' ? undefined : [...(test.kind === 'text' ? test.candidates : test.chunks).keys()];
    }
    const limited = one.operands.map(docsFor).filter((docs) => docs !== undefined);
    if (one.name === 'and') return limited.sort((a, b) => a.length - b.length)[0];
    return limited.length === one.operands.length ? [...new Set(limited.flat())] : undefined;
  };
  return (
    docsFor(expression)?.flatMap(({ files }) => files) ??
    corpus.parts.flatMap((part) => part.live.paths.map((_, file) => corpus.fileIn(part, file)))
  );
}

function* batchesOf(files: readonly CorpusFile[]): Generator<CorpusFile[]> {
  for (let [from, end] = [0, 0]; from < files.length; from = end) {
    for (let chunks = 0; end < files.length && end - from < BATCH.docs && chunks < BATCH.chunks; end++)
      chunks += files[end].chunkCount;
    yield files.slice(from, end);
  }
}

/** Undefined where only the text can tell. */
function verdictOn(test: ConditionTest, file: CorpusFile): boolean | undefined {
  if (test.kind === 'file') return test.test(file);
  if (test.kind === 'symbol') return test.chunks.has(file.content);
  return test.candidates.has(file.content) ? undefined : false;
}

function selectionBy(
  corpus: Corpus,
  tests: Tests,
  condition: Condition,
  file: CorpusFile,
  scanned: Scanned | undefined,
): Selection | false | undefined {
  const test = tests.get(condition) as ConditionTest;
  if (verdictOn(test, file) === false) return false;
  if (test.kind === 'file') return WHOLE_FILE;
  if (test.kind === 'text') {
    const matched = scanned?.matched.get(condition);
    if (matched?.size) return { lines: [...matched.keys()] };
    return !scanned || scanned.unfinished.has(condition) ? undefined : false;
  }
  const defined = (scanned?.definitions ?? []).filter(({ name }) => test.names.has(wholeName(name)));
  const scope = (test.chunks.get(file.content) ?? []).map((chunk) => {
    const [startLine, endLine] = [corpus.column('startLine', chunk), corpus.column('endLine', chunk)];
    const lines = defined.map(({ line }) => line).filter((line) => startLine <= line && line <= endLine);
    return { chunk, startLine, endLine, lines };
  });
  return { lines: [], scope };
}

function matchesOf(tests: Tests, sought: readonly Condition[], scanned: Scanned | undefined): FileLines['matches'] {
  return sought.flatMap((condition): FileLines['matches'] => {
    const [test, matched] = [tests.get(condition), scanned?.matched.get(condition)];
    return test?.kind === 'text' && matched ? [[test.matcher, matched]] : [];
  });
}

async function scan(
  { cache, reader, regexWorkers, stats, pace }: ScanContext,
  tests: Tests,
  docs: readonly CorpusDoc[],
  limits: RegexLimits,
): Promise<Map<CorpusDoc, Scanned>> {
  const scanned = docs.map((): Scanned => ({ matched: new Map(), unfinished: new Map(), definitions: [] }));
  const read = new Set<number>();
  for (const [condition, test] of tests) {
    if (test.kind === 'file') continue;
    const wanted = [...docs.keys()].filter((i) => (test.kind === 'text' ? test.candidates : test.chunks).has(docs[i]));
    const stored = wanted.map((i) => docs[i].doc);
    if (test.kind === 'symbol') {
      for (const [n, definitions] of (await cache.definitions(stored, reader)).entries())
        scanned[wanted[n]].definitions = definitions;
      continue;
    }
    await pace();
    let texts = await cache.texts(stored, reader);
    await pace();
    if (test.matcher.pattern.seeksCr) texts = texts.map((text, n) => withCarriageReturns(text, stored[n].crRuns));
    const { lines, stop } = await test.matcher.match(texts, regexWorkers, { ...limits, backtrackMs: BACKTRACK_MS });
    wanted.forEach((i, n) => {
      read.add(i);
      scanned[i].matched.set(condition, lines[n]);
      if (stop) scanned[i].unfinished.set(condition, stop);
    });
  }
  stats.filesScanned += read.size;
  return new Map(docs.map((doc, i) => [doc, scanned[i]]));
}
