/** `type:commit`: finds commits by their messages. */
import { LRUCache } from 'lru-cache';
import { pacer, shared } from '../../core/async';
import { hasCode, toFailure } from '../../core/errors';
import { CommitIndex } from '../../core/history/commit-index';
import { type Condition, conditionsIn } from '../../core/query/expression';
import { Matcher } from '../../core/query/matcher';
import type { Query } from '../../core/query/query';
import { readWords } from '../../core/query/words';
import { counted, historyBoundaryNotice } from '../../core/wording';
import type { CommitHit, HistoryCut, Note, SearchMode } from '../api';
import type { Needs } from '../context';
import type { RepoRecord } from '../storage/records';
import { CommitFilter, type PathsByCommit } from './commit-filter';
import { indexedCommit, type OpenedHistory } from './revisions';

/** A commit with less than this share of the best score is much weaker. */
const WEAK_SHARE = 0.4;
const MERGE_SHARE = 0.8;
export const BACKTRACK_MS = 1400;
export const RUNAWAY: Note = {
  kind: 'too-slow',
  message: 'The regex took too long and was stopped, so results are incomplete.',
};

export interface CommitQuery {
  query: Query;
  /** All repos, since even those that are not searched decide whether a `repo:` value is an exact name. */
  repos: readonly RepoRecord[];
  limit: number;
  mode: SearchMode;
  weak: boolean;
}

/** One repo's results. If there are more hits than the limit, one extra hit is included. */
export interface FoundCommits {
  hits: (CommitHit & { score: number })[];
  terms: string[];
  hasWeak: boolean;
  notes: Note[];
}

export interface Messages {
  index: CommitIndex;
  paths: PathsByCommit;
  cut: HistoryCut | undefined;
}

/** The messages of the repos that were last searched. */
export class MessageCache {
  readonly #kept = new LRUCache<string, Promise<Messages>>({
    max: 8,
    ttl: 10 * 60_000,
    ttlAutopurge: true,
    updateAgeOnGet: true,
  });

  async of({ history, repo }: OpenedHistory): Promise<Messages> {
    const [tip, { messages: most }] = [indexedCommit(repo), history.limits];
    const key = `${repo.id} ${tip}`;
    const read = async (known?: Messages): Promise<Messages> => {
      const { items, cut } = await history.log(tip, most + 1);
      const reason = `only the newest ${counted(most, 'commit')} are searched`;
      const end = items.splice(most).length > 0 ? { commit: items[most - 1], reason, canDeepen: false } : cut;
      if (known?.index.commits.length === items.length) return { ...known, cut: end };
      return { index: await CommitIndex.of(items, pacer()), paths: new Map(), cut: end };
    };
    const known = await this.#kept.get(key);
    // A history that was cut short may have grown since.
    if (known?.cut?.commit.isBoundary) this.#kept.delete(key);
    return shared(this.#kept, key, () => read(known));
  }
}

export function noteOnCut(cut: HistoryCut | undefined, { id, name }: RepoRecord): Note[] {
  return cut
    ? [{ kind: 'history', message: `${name}: ${historyBoundaryNotice(cut)}`, ...(cut.canDeepen && { canDeepen: id }) }]
    : [];
}

export async function searchMessages(
  { regexWorkers, loadWordEmbedder }: Needs<'regexWorkers' | 'loadWordEmbedder'>,
  opened: OpenedHistory,
  { index, paths, cut }: Messages,
  { query, repos, limit, mode, weak }: CommitQuery,
): Promise<FoundCommits> {
  const { commits } = index;
  const filter = await CommitFilter.of(opened, query.expression, repos, paths);
  const notes = [
    ...filter.notices.map((message): Note => ({ kind: 'query', message })),
    ...noteOnCut(cut, opened.repo),
  ];
  const having = new Map<Condition, boolean[]>();
  for (const condition of conditionsIn(query.expression)) {
    if (condition.name !== 'text') continue;
    const { lines, stop } = await new Matcher(condition.pattern).match(
      commits.map(({ subject, body }) => `${subject}\n${body}`),
      regexWorkers,
      { backtrackMs: BACKTRACK_MS },
    );
    having.set(
      condition,
      lines.map(({ size }) => size > 0),
    );
    if (stop) notes.push(RUNAWAY);
  }

  const words = readWords(query.text);
  const isRanked = words.terms.length > 0;
  const { scores, terms } =
    mode === 'meaning' ? { scores: new Float32Array(commits.length), terms: [] } : index.byKeywords(words);
  if (isRanked && mode !== 'keyword') {
    try {
      await index.addMeaning(scores, query.text, await loadWordEmbedder(), pacer());
    } catch (error) {
      if (!hasCode(error, 'asset-unavailable')) throw error;
      notes.push({ kind: 'meaning', message: `Commits were searched by keywords only. ${toFailure(error).message}` });
    }
  }
  // A merge mostly repeats the message of a commit that it brings.
  for (const [i, { parents }] of commits.entries()) if (parents.length > 1) scores[i] *= MERGE_SHARE;
  const order = [...commits.keys()]
    .filter((i) => !isRanked || scores[i] > 0)
    .sort((a, b) => scores[b] - scores[a] || a - b);
  const found: FoundCommits = { hits: [], terms, hasWeak: false, notes };
  for (const i of order) {
    if (found.hits.length > limit) break;
    if (!(await filter.admits(commits[i], (condition) => having.get(condition)?.[i]))) continue;
    found.hasWeak = !weak && scores[i] < WEAK_SHARE * (found.hits[0]?.score ?? 0);
    if (found.hasWeak) break;
    found.hits.push({ ...commits[i], repoId: opened.repo.id, score: scores[i] });
  }
  if (mode === 'hybrid' && isRanked && terms.length === 0 && found.hits.length > 0 && found.hits[0].score < 1)
    notes.push({ kind: 'meaning', message: 'No commit has these words. These are the closest by meaning.' });
  return found;
}
