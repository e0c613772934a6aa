/** The calls that compare a repo with a baseline, whether that is a commit or a stored index. */
import { retryIfStorageDamaged, TidemarkError } from '../../core/errors';
import { describeChanges, diffOf } from '../../core/history/changed-files';
import { isOldRecipe } from '../../core/segment/segment';
import { grouped } from '../../core/wording';
import type { Baseline, CompareOptions, Comparison, FileDiff } from '../api';
import { readView } from '../gate/views';
import { isRepoId, type Overlay } from '../graph/baselines';
import { storeCommittedFiles } from '../graph/committed';
import { askHistory } from '../history/ask-history';
import { type Difference, differenceInHistory, type Sides } from '../history/compare';
import { storeOverlay } from '../history/overlay';
import { storedDifference } from '../history/stored-difference';
import type { CallContext } from './context';

const COMMITS_LISTED = 1000;

/** Undefined for a baseline that is stored: the previous index, a folder's HEAD, or another repo's index. */
function sidesInHistory({ against = '', head, direct }: CompareOptions): Sides | undefined {
  if (/^(ref:|(parent|target)$)/.test(against)) return { against, head, direct };
  if (head === undefined) return undefined;
  throw new TidemarkError('bad-argument', 'With a head, the baseline must be ref:NAME, parent or target.');
}

/** A baseline's files are analysed into docs of the index's recipe, and only the present recipe can be written. */
async function requirePresentRecipe({ upkeep, repos }: CallContext, repoId: string): Promise<void> {
  const isOld = async (): Promise<boolean> => isOldRecipe((await repos.get(repoId)).index?.recipe);
  if (await isOld()) await upkeep.reanalyse(repoId);
  if (await isOld())
    throw new TidemarkError('no-index', 'An earlier version built this index. Update it, and then compare.');
}

/** Stores the docs that the graph needs of a baseline, and gives what the searcher is to compare with. */
export async function storeBaseline(
  context: CallContext,
  repoId: string,
  options: CompareOptions,
): Promise<Baseline | Overlay> {
  const [sides, { against = 'previous', signal }] = [sidesInHistory(options), options];
  if (!sides && isRepoId(against) && !(await context.repos.all()).some(({ id }) => id === against))
    throw new TidemarkError(
      'unknown-repo',
      `There is no repo with the id “${against}”. For a branch, a tag or a commit, write “ref:${against}”.`,
    );
  if (sides || against === 'HEAD') await requirePresentRecipe(context, repoId);
  if (sides) return askHistory(context, repoId, signal, (opened) => storeOverlay(context, opened, sides));
  if (against === 'HEAD') await storeCommittedFiles(context, repoId);
  return against;
}

function withDifference<T>(
  context: CallContext,
  repoId: string,
  options: CompareOptions,
  use: (difference: Difference) => Promise<T>,
): Promise<T> {
  const sides = sidesInHistory(options);
  if (sides)
    return askHistory(context, repoId, options.signal, async (opened) =>
      use(await differenceInHistory(context, opened, sides)),
    );
  // A baseline's docs can be collected before they are read.
  return retryIfStorageDamaged(async () => {
    const against = (await storeBaseline(context, repoId, options)) as Baseline;
    const other = isRepoId(against) ? await readView(context, against) : undefined;
    return use(await storedDifference(context, await readView(context, repoId), against, other));
  });
}

export function compare(context: CallContext, repoId: string, options: CompareOptions): Promise<Comparison> {
  return withDifference(
    context,
    repoId,
    options,
    async ({ sides, changes, texts, mostFiles, notices, listCommits }) => {
      const files = await describeChanges(changes, texts, mostFiles);
      if (changes.length > mostFiles)
        notices.push(`Only the first ${grouped(mostFiles)} files have line counts and are checked for renames.`);
      const { commits, count } = await listCommits();
      return { ...sides, commits: commits.slice(0, COMMITS_LISTED), commitCount: count, files, notices };
    },
  );
}

export function diff(
  context: CallContext,
  repoId: string,
  path: string,
  options: CompareOptions & { oldPath?: string },
): Promise<FileDiff> {
  return withDifference(context, repoId, options, async ({ changeAt, texts }) =>
    diffOf(await changeAt(path, options.oldPath ?? path), texts),
  );
}
