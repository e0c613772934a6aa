/** What the index alone says about each of a query's conditions, before any text is read. */
import { remembered } from '../../core/collections';
import { FIELD } from '../../core/keyword/fields';
import { languageNamed } from '../../core/languages';
import { docsHolding, type Literals } from '../../core/ngram/trigrams';
import { type Condition, isInvalid } from '../../core/query/expression';
import { extensionTest, languageTest, pathTest } from '../../core/query/filters';
import { Matcher } from '../../core/query/matcher';
import { mentionOfName } from '../../core/query/mention';
import { lastName } from '../../core/query/words';
import type { CorpusDoc, CorpusFile, CorpusPart } from '../../core/rank/corpus';
import { entriesIn, type TermIndex } from '../../core/rank/term-index';
import type { RepoRecord } from '../storage/records';
import type { Needs } from './context';
import { repoMeets } from './scope';

const SYMBOL_FIELDS = [FIELD.symbols, FIELD.minorSymbols];

export type ConditionTest =
  | { kind: 'file'; test(file: CorpusFile): boolean }
  /** By doc, the chunks that define one of `names`. */
  | { kind: 'symbol'; names: Set<string>; chunks: Map<CorpusDoc, number[]> }
  /** The docs in which the trigrams allow a match. */
  | { kind: 'text'; matcher: Matcher; candidates: Set<CorpusDoc> };

export async function testFor(
  context: Needs<'corpus' | 'terms' | 'reader' | 'repos' | 'allRepos' | 'views' | 'changed' | 'lacks'>,
  condition: Condition,
): Promise<ConditionTest> {
  if (condition.name === 'text') return textTest(context, new Matcher(condition.pattern));
  if (condition.name === 'symbol') return symbolTest(context, lastName(condition.value));
  return { kind: 'file', test: await fileTest(context, condition) };
}

export async function docsThatMayHold(
  { corpus, reader }: Needs<'corpus' | 'reader'>,
  literals: Literals,
): Promise<CorpusDoc[]> {
  const inPart = async (part: CorpusPart): Promise<CorpusDoc[]> => {
    const { segment, live } = part;
    const ordinals = await docsHolding(literals, (key) => reader.list(segment, 'trigrams', key));
    return (ordinals ?? [...live.isLive.keys()])
      .filter((ordinal) => live.isLive[ordinal])
      .map((ordinal) => corpus.docIn(part, ordinal));
  };
  return (await Promise.all(corpus.parts.map(inPart))).flat();
}

async function textTest(context: Needs<'corpus' | 'reader'>, matcher: Matcher): Promise<ConditionTest> {
  return { kind: 'text', matcher, candidates: new Set(await docsThatMayHold(context, matcher.literals)) };
}

/** Matches the exact name if anything defines it, and otherwise every name that contains it. */
async function symbolTest(
  { corpus, terms, repos, lacks }: Needs<'corpus' | 'terms' | 'repos' | 'lacks'>,
  name: string,
): Promise<ConditionTest> {
  let [names, defining] = [[name], await chunksDefining(terms, name)];
  if (defining.size === 0 && name !== '') {
    const mention = mentionOfName(name, { mayBePart: true });
    for (const repo of repos) lacks.want(repo, { kind: 'mention', stage: 'syntax', mention });
    const found = await Promise.all(
      SYMBOL_FIELDS.map((field) => terms.startingWith(field, (term) => term.includes(name))),
    );
    const lists = found.flatMap((byTerm) => [...byTerm]);
    names = lists.map(([term]) => term.slice(FIELD.symbols.length));
    defining = entriesIn(lists.map(([, parts]) => parts));
  }
  const chunks = new Map<CorpusDoc, number[]>();
  for (const chunk of defining.keys()) remembered(chunks, corpus.docOfChunk(chunk), () => []).push(chunk);
  return { kind: 'symbol', names: new Set(names), chunks };
}

export async function chunksDefining(terms: TermIndex, name: string): Promise<Map<number, number>> {
  return entriesIn(await Promise.all(SYMBOL_FIELDS.map((field) => terms.listsOf(field + name))));
}

async function fileTest(
  { repos, allRepos, views, changed }: Needs<'repos' | 'allRepos' | 'views' | 'changed'>,
  condition: Condition & { value: string },
): Promise<(file: CorpusFile) => boolean> {
  const { name, value } = condition;
  if (isInvalid(condition)) return () => false;
  const ofPath =
    (test: (path: string) => boolean) =>
    ({ path }: CorpusFile): boolean =>
      test(path);
  if (name === 'path') return ofPath(pathTest(value));
  if (name === 'ext') return ofPath(extensionTest(value));
  if (name === 'lang') {
    // A notebook has the language of its code.
    if (languageNamed(value) === 'notebook') return ofPath(extensionTest('ipynb'));
    const test = languageTest(value);
    return ({ content }) => test(content.doc.language);
  }
  if (name === 'changed' || (name === 'is' && value.toLowerCase() === 'changed')) {
    const pathsOf = async (repo: RepoRecord): Promise<Set<string>> =>
      name === 'is' ? views.changedPaths(repo) : new Set(changed.get(value)?.answers.get(repo.id));
    const byRepo = new Map(await Promise.all(repos.map(async (repo) => [repo.id, await pathsOf(repo)] as const)));
    return ({ repoId, path }) => Boolean(byRepo.get(repoId)?.has(path));
  }
  if (name === 'is') return ({ role }) => role === value.toLowerCase();
  const meeting = new Set(repos.filter((repo) => repoMeets(repo, condition, allRepos)).map(({ id }) => id));
  return ({ repoId }) => meeting.has(repoId);
}
