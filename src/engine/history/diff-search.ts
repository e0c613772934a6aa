/** `type:diff`: finds the commits that changed how often a file has some text, as `git log -S` does. */
import { inGroupsOf, sum } from '../../core/collections';
import { contentsOf } from '../../core/history/changed-files';
import type { Blob, FileChange, LogEntry } from '../../core/history/commit';
import { rowsOf } from '../../core/history/diff';
import { withRenames } from '../../core/history/renames';
import type { VersionText } from '../../core/history/version-text';
import { withCarriageReturns } from '../../core/inclusion/line-ends';
import { isWithin } from '../../core/paths';
import { type Condition, conditionsIn } from '../../core/query/expression';
import { Matcher } from '../../core/query/matcher';
import { counted, dayOf } from '../../core/wording';
import type { CommitHit, Note } from '../api';
import type { Needs } from '../context';
import { CommitFilter } from './commit-filter';
import { BACKTRACK_MS, type CommitQuery, type FoundCommits, type Messages, noteOnCut, RUNAWAY } from './commit-search';
import { inIndex, inRepository, type OpenedHistory } from './revisions';

const MOST_CHANGES = 6000;
const TEXTS_AT_ONCE = 200;

type Context = Needs<'regexWorkers'>;

export async function searchDiffs(
  context: Context,
  opened: OpenedHistory,
  { index, paths, cut }: Messages,
  { query, repos, limit }: CommitQuery,
): Promise<FoundCommits> {
  const { history, repo } = opened;
  const found: FoundCommits = { hits: [], terms: [], hasWeak: false, notes: [] };
  const sought = conditionsIn(query.expression, { sought: true }).filter(({ name }) => name === 'text');
  if (sought.length === 0)
    return { ...found, notes: [{ kind: 'query', message: 'type:diff needs the text to look for, such as "retry(".' }] };
  const filter = await CommitFilter.of(opened, query.expression, repos, paths);

  const window: { commit: LogEntry; changes: FileChange[] }[] = [];
  let [changeCount, skipped, isFull] = [0, 0, false];
  for (const commit of index.commits) {
    if (commit.parents.length > 1 || commit.isBoundary || (await filter.admits(commit, () => undefined)) === false)
      continue;
    isFull =
      window.length === history.limits.changes || changeCount >= Math.min(MOST_CHANGES, 2 * history.limits.files);
    if (isFull) break;
    const inScope = (await history.changes(commit.parents[0], commit.id))
      .filter(({ path }) => isWithin(path, inRepository(history, repo.root)))
      .map((change) => ({ ...change, path: inIndex(history, change.path) }))
      .filter(({ path }) => filter.admitsFile(commit, path, () => undefined) !== false);
    const changes = await history.indexable(inScope);
    window.push({ commit, changes });
    changeCount += changes.length;
    skipped += inScope.length - changes.length;
  }

  const blobs = contentsOf(window.flatMap(({ changes }) => changes));
  const { counts, isWhole } = await countMatches(context, opened, conditionsIn(query.expression), blobs);
  const gainOf = (condition: Condition, { before, after }: FileChange): number => {
    const count = (blob: Blob | undefined): number => (blob && counts.get(condition)?.get(blob.id)) ?? 0;
    return count(after) - count(before);
  };
  for (const { commit, changes } of window) {
    if (found.hits.length > limit) break;
    const matches = (change: FileChange): unknown =>
      filter.admitsFile(commit, change.path, (condition) => gainOf(condition, change) !== 0);
    // A file that only moved seems to lose the text in one place and gain it in another.
    const changed = changes.some(matches) ? (await withRenames(changes, history)).filter(matches) : [];
    const files: CommitHit['files'] = changed.map((change) => {
      const gains = sought.map((condition) => gainOf(condition, change));
      return {
        path: change.path,
        added: sum(gains.filter((gain) => gain > 0)),
        removed: sum(gains.filter((gain) => gain < 0).map(Math.abs)),
      };
    });
    if (files.length > 0) found.hits.push({ ...commit, repoId: repo.id, score: 0, files });
  }

  const [newest, oldest] = [window[0], window.at(-1)].map((one) => one?.commit.time ?? 0);
  const scope = [
    `${repo.name}: searched the changes of ${counted(window.length, 'commit')}${window.length > 0 ? `, from ${dayOf(oldest)} to ${dayOf(newest)}` : ''}.`,
    ...(isFull ? [`For older ones, add before:${dayOf(oldest + 86_400)} or path:.`] : []),
    `Merges are not searched${skipped > 0 ? `, nor ${counted(skipped, 'change')} to files that the index leaves out` : ''}.`,
  ];
  found.notes.push(
    ...filter.notices.map((message): Note => ({ kind: 'query', message })),
    { kind: 'history', message: scope.join(' ') },
    ...(isFull ? [] : noteOnCut(cut, repo)),
    ...(isWhole ? [] : [RUNAWAY]),
  );
  return found;
}

/** Counts matches by condition, and then by blob id. */
async function countMatches(
  { regexWorkers }: Context,
  { history }: OpenedHistory,
  conditions: readonly Condition[],
  all: readonly Blob[],
): Promise<{ counts: Map<Condition, Map<string, number>>; isWhole: boolean }> {
  // A file's versions are deltas of one another, so they are quickest to read together.
  const blobs = [...new Map(all.map((blob) => [blob.id, blob])).values()].sort((a, b) => a.path.localeCompare(b.path));
  await history.fetch(blobs);
  const matchers = conditions.flatMap((condition) =>
    condition.name === 'text'
      ? { condition, matcher: new Matcher(condition.pattern), byBlob: new Map<string, number>() }
      : [],
  );
  for (const group of inGroupsOf(TEXTS_AT_ONCE, blobs)) {
    const versions: (VersionText | undefined)[] = [];
    for (const blob of group) versions.push(await history.read(blob));
    const plain = versions.map((version) => version?.text ?? '');
    for (const { matcher, byBlob } of matchers) {
      const { seeksCr } = matcher.pattern;
      const texts = seeksCr ? plain.map((text, i) => withCarriageReturns(text, versions[i]?.crRuns)) : plain;
      const matched = await matcher.match(texts, regexWorkers, { backtrackMs: BACKTRACK_MS });
      if (matched.stop) return { counts: new Map(), isWhole: false };
      for (const [i, lines] of matched.lines.entries()) {
        const rows = lines.size > 0 ? rowsOf(texts[i]) : [];
        byBlob.set(
          group[i].id,
          sum([...lines].map(([line, spans]) => (spans ?? matcher.spansIn(rows[line - 1])).length)),
        );
      }
    }
  }
  return { counts: new Map(matchers.map(({ condition, byBlob }) => [condition, byBlob])), isWhole: true };
}
