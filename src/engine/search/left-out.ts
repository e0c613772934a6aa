/** The files in a search's scope that it could not look into. */
import { groupBy } from '../../core/collections';
import { describeSkip } from '../../core/inclusion/skip-reason';
import { fileName, type RepoPath } from '../../core/paths';
import { LETTER } from '../../core/query/dialects';
import { type Condition, conditionsIn, evaluate } from '../../core/query/expression';
import { type Query, soughtPatterns, valuesOf } from '../../core/query/query';
import { FIRST_RECIPE_TO_KEEP_CRS, recipeNumber } from '../../core/segment/segment';
import { noticesOnPossiblyUnchanged, type SkippedPath } from '../../core/snapshot/snapshot';
import { counted, grouped } from '../../core/wording';
import type { LeftOut, Note } from '../api';
import type { RepoRecord } from '../storage/records';
import type { Needs } from './context';
import { repoMeets, testByPath } from './scope';

const FILES_LISTED = 50;
const FILES_NAMED = 3;
const REPOS_EXPLAINED = 20;

export async function findLeftOut(
  { repos, allRepos, corpus, views }: Needs<'repos' | 'allRepos' | 'corpus' | 'views'>,
  query: Query,
): Promise<LeftOut> {
  const inScope = scopeTest(query, allRepos);
  const unread: { repo: RepoRecord; skipped: SkippedPath }[] = [];
  for (const repo of repos)
    for (const skipped of await views.unread(repo)) if (inScope(repo, skipped.path)) unread.push({ repo, skipped });
  // ASCII reads the same in every encoding, so only other characters can be missed.
  const typed = [
    query.text,
    ...valuesOf(query, 'symbol'),
    ...soughtPatterns(query).map(({ source }) => source.replaceAll(LETTER, '')),
  ].join();
  const repoOf = (id: string): RepoRecord => repos.find((repo) => repo.id === id) as RepoRecord;
  const notUtf8 = /[^\p{ASCII}]|\\[pPux]/u.test(typed)
    ? corpus.filesWhere((path, { caveat }, { repoId }) => caveat === 'not-utf8' && inScope(repoOf(repoId), path))
    : [];
  return {
    count: unread.length,
    files: unread
      .slice(0, FILES_LISTED)
      .map(({ repo, skipped: { path, reason } }) => ({ repoId: repo.id, path, reason: describeSkip(reason) })),
    notUtf8: notUtf8.length,
    damagedRepos: [],
    unsearched: 0,
  };
}

/** For an empty result, this names the files that a `path:` or `ext:` filter asks for and that the index leaves out. */
export async function notesOnSkipped(
  { repos, allRepos, views }: Needs<'repos' | 'allRepos' | 'views'>,
  query: Query,
): Promise<Note[]> {
  const paths = valuesOf(query, 'path');
  if (paths.length + valuesOf(query, 'ext').length === 0 || repos.length > REPOS_EXPLAINED) return [];
  const verdict = verdictByPath(query, allRepos);
  const asked: SkippedPath[] = [];
  for (const repo of repos) {
    // Those that could not be read have a note of their own.
    const unread = new Set((await views.unread(repo)).map(({ path }) => path));
    for (const skipped of await views.skipped(repo)) {
      const { path } = skipped;
      const isAsked = path.endsWith('/')
        ? paths.some((value) => `/${value}/`.includes(`/${fileName(path.slice(0, -1))}/`))
        : verdict(repo, path) !== false;
      if (isAsked && !unread.has(path)) asked.push(skipped);
    }
  }
  return [...groupBy(asked, ({ reason }) => describeSkip(reason))]
    .slice(0, FILES_NAMED)
    .map(([why, { 0: first, length }]) => ({
      kind: 'query',
      message: `${first.path}${length > 1 ? ` and ${grouped(length - 1)} more are` : ' is'} left out of the index. ${why}.`,
    }));
}

export function hasNotebookInScope(
  { repos, allRepos, corpus }: Needs<'repos' | 'allRepos' | 'corpus'>,
  query: Query,
): boolean {
  const inScope = scopeTest(query, allRepos);
  return corpus.parts.some(({ repoId, live }) =>
    live.notebooks.some((path) => repos.some((repo) => repo.id === repoId && inScope(repo, path))),
  );
}

/** Returns a test of whether a path may be in scope. A condition that the path cannot decide counts as met. */
function scopeTest(query: Query, repos: readonly RepoRecord[]): (repo: RepoRecord, path: RepoPath) => boolean {
  const verdict = verdictByPath(query, repos);
  return (repo, path) => verdict(repo, path) !== false;
}

/** Whether a file meets the query's conditions. Undefined where its path does not tell. */
function verdictByPath(
  { expression }: Query,
  repos: readonly RepoRecord[],
): (repo: RepoRecord, path: RepoPath) => boolean | undefined {
  const pathTestFor = (condition: Condition): ((path: RepoPath) => boolean | undefined) | undefined => {
    if (condition.name === 'text') return undefined;
    const test = testByPath(condition);
    // A skipped folder's path says nothing about the extensions and languages of its files.
    const needsFile = condition.name === 'ext' || condition.name === 'lang';
    return test && ((path) => (needsFile && path.endsWith('/') ? undefined : test(path)));
  };
  const tests = new Map(conditionsIn(expression).map((condition) => [condition, pathTestFor(condition)]));
  return (repo, path) =>
    evaluate(expression, (condition) => tests.get(condition)?.(path) ?? repoMeets(repo, condition, repos));
}

export function notSearched({ count, files }: { count: number; files: readonly { path: RepoPath }[] }): string {
  const named = files.slice(0, FILES_NAMED).map(({ path }) => path);
  const others = count > named.length ? ` and ${grouped(count - named.length)} more` : '';
  const what = files.some(({ path }) => path.endsWith('/'))
    ? counted(count, 'folder was', 'files or folders were')
    : counted(count, 'file was', 'files were');
  return `${what} not searched, being too large, not plain text or not readable: ${named.join(', ')}${others}.`;
}

export function notesOnLeftOut({ count, files, notUtf8 }: LeftOut): Note[] {
  const notes: Note[] = count > 0 ? [{ kind: 'left-out', message: notSearched({ count, files }) }] : [];
  if (notUtf8 > 0)
    notes.push({
      kind: 'not-utf8',
      message: `${counted(notUtf8, 'file is', 'files are')} not UTF-8, so only ASCII text can be found there.`,
    });
  return notes;
}

/** If the query looks for carriage returns, this names the indexes that are too old to have kept them. */
export function notesOnLineEnds(repos: readonly RepoRecord[], { expression }: Query): Note[] {
  if (!conditionsIn(expression).some((one) => one.name === 'text' && one.pattern.seeksCr)) return [];
  const old = repos.filter(({ index }) => index && recipeNumber(index.recipe) < FIRST_RECIPE_TO_KEEP_CRS);
  const names = old.map(({ name }) => name).join(', ');
  const message = `An earlier version indexed ${names} without carriage returns, so \\r misses line ends there until an update.`;
  return old.length > 0 ? [{ kind: 'index', message }] : [];
}

export async function notesOnChanged(
  { repos, views }: Needs<'repos' | 'views'>,
  { expression }: Query,
): Promise<Note[]> {
  if (!conditionsIn(expression).some((one) => one.name === 'is' && one.value.toLowerCase() === 'changed')) return [];
  const snapshots = await Promise.all(repos.flatMap(({ index }) => (index ? views.snapshots.get(index) : [])));
  return snapshots.flatMap(noticesOnPossiblyUnchanged).map((message) => ({ kind: 'index', message }));
}
