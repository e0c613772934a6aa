/** First index, update and resume are one operation: take a snapshot, analyse the docs not yet stored, move the pointer. */

import { toFailure } from '../../core/errors';
import { RECIPE, type Recipe } from '../../core/segment/segment';
import { uncommittedCount, whyEmpty } from '../../core/snapshot/snapshot';
import { type Context, LOCK, openSource } from '../context';
import { reached } from '../freshness/check';
import type { Head, Job, Source } from '../ports';
import { afterMerge, storeMerges } from '../storage/compact';
import type { CheckRecord, RepoRecord } from '../storage/records';
import { endBuild } from './record';
import { type Scope, scopeOf } from './scan';
import { type Built, storeDocs } from './store-docs';
import { summariseFiles } from './summary';
import { fillVectors } from './vectors';

/** Past this, merging comes before the pointer moves: a search would load them all, and soon the merged ones beside them. */
const MOST_SEGMENTS = 200;

export interface BuildJob extends Job {
  repoId: string;
  recipe: Recipe;
}

/** An imported index is continued under its own recipe, until it is rebuilt. */
export function recipeFor({ index, redo }: RepoRecord): Recipe {
  return index && redo !== 'all' && String(index.recipe).startsWith(`${RECIPE}-`) ? index.recipe : RECIPE;
}

/** The caller holds the repo's build lock and has recorded the build as running. */
export async function buildIndex(context: Context, job: BuildJob): Promise<void> {
  const { repos, locks, analysers } = context;
  const repo = await repos.get(job.repoId);
  const source = await openSource(context, repo);
  analysers.warm(repo.index ? 1 : analysers.size);
  job.report({ phase: 'connecting', done: 0 });

  const build = async (): Promise<void> => {
    const { head, check } = await headToBuild(source, repo, job.signal);
    await repos.edit(repo.id, ({ builds }) => {
      builds[0].commit = head.commit;
    });
    const scope = await scopeOf(context.store, await repos.get(repo.id));
    const built = await source.withTree(head, job, (tree) => storeDocs(context, job, tree, scope));
    await movePointer(context, job, {
      ...built,
      head,
      check: { ...check, scope: JSON.stringify(scope), uncommittedFiles: uncommittedCount(built.snapshot) },
      scope,
    });
  };
  await locks.hold(
    LOCK.source(repo.sourceId),
    'exclusive',
    () => locks.hold(LOCK.records, 'shared', build),
    job.signal,
  );
}

/** A check fetches the head that it finds, so that head can be built when the source is out of reach. */
async function headToBuild(
  source: Source,
  repo: RepoRecord,
  signal: AbortSignal,
): Promise<{ head: Head; check: CheckRecord }> {
  try {
    const head = await source.head(signal);
    const distance = head.commit ? { ahead: 0, behind: 0 } : null;
    return { head, check: { ...reached(head), distance, changedFiles: 0 } };
  } catch (error) {
    const commit = repo.check?.headCommit;
    if (
      signal.aborted ||
      !repo.check ||
      !commit ||
      commit === repo.index?.commit ||
      !(await source.hasFetched?.(commit))
    )
      throw error;
    return {
      head: { commit, ref: repo.ref },
      check: { ...repo.check, distance: null, changedFiles: null, error: toFailure(error) },
    };
  }
}

async function movePointer(
  context: Context,
  job: BuildJob,
  { snapshot, isStored, files, head, check, scope }: Built & { head: Head; check: CheckRecord; scope: Scope },
): Promise<void> {
  const segments = [...new Set(files.map(({ segment }) => segment))];
  const unembedded = await fillVectors(context, job, segments);
  job.report({ phase: 'saving', done: 0 });
  const summary = await summariseFiles(context, files, unembedded);
  for await (const merge of segments.length > MOST_SEGMENTS ? storeMerges(context, segments, files) : []) {
    job.signal.throwIfAborted();
    summary.segments = afterMerge(summary.segments, merge);
  }
  job.signal.throwIfAborted();
  await context.repos.edit(job.repoId, (repo, along) => {
    if (!isStored) along.push(context.catalog.writeOf(snapshot));
    along.push({ table: 'missing', key: repo.id });
    if (repo.index)
      repo.previous = { snapshot: repo.index.snapshot, recipe: repo.index.recipe, commit: repo.index.commit };
    repo.index = {
      snapshot: snapshot.id,
      recipe: job.recipe,
      commit: head.commit,
      merkleRoot: snapshot.tree.hash,
      builtAt: new Date().toISOString(),
      ...summary,
      scope: JSON.stringify(scope),
      ...(files.length === 0 && { whyEmpty: whyEmpty(snapshot) }),
    };
    repo.ref = head.ref;
    // So that a reload before the chosen model has seen the new chunks still knows to go on.
    if (repo.settings.model.provider !== 'built-in') repo.modelWork ??= { done: 0, total: 0 };
    repo.draft = null;
    repo.redo = undefined;
    repo.check = check;
    endBuild(repo);
  });
}
