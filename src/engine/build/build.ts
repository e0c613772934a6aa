/** First index, update and resume are one operation: take a snapshot, analyse the docs not yet stored, move the pointer. */

import { type Failure, TidemarkError, toFailure } from '../../core/errors';
import type { Scope } from '../../core/inclusion/scope';
import { folderOf } from '../../core/paths';
import { hasBacklog, planMerges } from '../../core/segment/merge';
import { docKeyOf } from '../../core/segment/segment';
import { uncommittedCount, whyEmpty } from '../../core/snapshot/snapshot';
import type { Submodule } from '../api';
import { type Context, LOCK, type Needs, openSource } from '../context';
import { asHeld, publish } from '../external/publish';
import { learn, noteHead, reached, unreached } from '../freshness/evidence';
import { scopeOf } from '../gate/scope';
import type { Head, Source } from '../ports';
import { segmentsOf } from '../storage/catalog';
import { afterMerge, storeMerges } from '../storage/compact';
import type { CheckRecord, LiveIndex, RepoRecord } from '../storage/records';
import type { BuildJob, BuildRequest, Built } from './job';
import { endBuild } from './record';
import { untilListingHolds } from './relist';
import { findSubmodules, namesAFile } from './remote-layout';
import { indexedHead, isSourceFailure, narrowIndex } from './rescope';
import { storeDocs } from './store-docs';
import { holdsSecrets } from './stored-secrets';
import { summariseFiles } from './summary';
import { fillVectors } from './vectors';

interface Outcome extends Built {
  head: Head;
  /** Set if the source could not be reached to confirm that `head` is still its head. */
  failure?: Failure;
  unnarrowed?: LiveIndex;
  scope: Scope;
  submodules: Submodule[];
}

/** The caller holds the repo's build lock and has recorded the build as running. False means that there was nothing to do. */
export async function buildIndex(context: Context, job: BuildRequest): Promise<boolean> {
  const { repos, locks, analysers } = context;
  const { sourceId, index } = await repos.get(job.repoId);
  analysers.warm(index ? 1 : analysers.size);
  job.report({ phase: 'connecting', done: 0 });
  const build = async (): Promise<boolean> => {
    const source = await openSource(context, await repos.get(job.repoId));
    const outcome = await untilListingHolds(context, job, source, async (listed) =>
      (job.patternsOnly ? buildIndexedState : buildHead)(context, listed, await repos.get(job.repoId), source),
    );
    if (outcome) await movePointer(context, job, outcome);
    return outcome !== undefined;
  };
  return locks.hold(LOCK.source(sourceId), 'exclusive', () => locks.hold(LOCK.records, 'shared', build), job.signal);
}

async function buildHead(context: Context, job: BuildJob, repo: RepoRecord, source: Source): Promise<Outcome> {
  const { head, failure } = await headToBuild(source, repo, job.signal);
  const scope = JSON.stringify(await scopeOf(context.store, repo));
  await context.repos.edit(repo.id, (repo) => {
    repo.builds[0].commit = head.commit;
    if (failure) learn(repo, unreached(repo.check, failure));
    else if (!head.isExport) noteHead(repo, head, scope);
  });
  job.onHead();
  return { ...(await readSource(context, job, source, head)), failure };
}

/** Rereads the indexed state from the source. If that is impossible, it only takes excluded files out of the index. */
async function buildIndexedState(
  context: Context,
  job: BuildJob,
  repo: RepoRecord,
  source: Source,
): Promise<Outcome | undefined> {
  const index = repo.index as LiveIndex;
  await context.repos.edit(repo.id, ({ builds }) => Object.assign(builds[0], { commit: index.commit }));
  try {
    const head = await indexedHead(context, source, repo, job);
    if (head) return await readSource(context, job, source, head);
  } catch (error) {
    if (!isSourceFailure(error)) throw error;
  }
  const scope = await scopeOf(context.store, repo);
  if (index.scope === JSON.stringify(scope)) return undefined;
  const unnarrowed = repo.unnarrowed ?? index;
  const narrowed = await narrowIndex(context, unnarrowed, scope);
  const isPartial = repo.source.kind === 'remote' || repo.source.kind === 'sample';
  return {
    ...narrowed,
    unnarrowed,
    isPartial,
    head: { commit: index.commit, ref: repo.ref },
    scope,
    submodules: index.submodules ?? [],
  };
}

function readSource(context: Context, job: BuildJob, source: Source, head: Head): Promise<Outcome> {
  const { repos, store } = context;
  return source.withTree(head, job, async (tree) => {
    let repo = await repos.get(job.repoId);
    if (!repo.index && (await namesAFile(tree, repo.root))) repo = await repos.edit(repo.id, moveRootUp);
    const scope = await scopeOf(store, repo);
    const built = await storeDocs(context, job, tree, scope);
    const submodules =
      repo.source.kind === 'remote' ? await findSubmodules(tree, built.snapshot.skipped, repo.source.url) : [];
    return { ...built, head, scope, submodules };
  });
}

function moveRootUp(repo: RepoRecord): void {
  if (repo.name.endsWith(`/${repo.root}`)) repo.name = folderOf(repo.name);
  repo.root = folderOf(repo.root);
}

/** If the source is unreachable, this falls back on the head that the last check has already fetched. */
async function headToBuild(
  source: Source,
  repo: RepoRecord,
  signal: AbortSignal,
): Promise<Pick<Outcome, 'head' | 'failure'>> {
  try {
    return { head: await source.head(signal) };
  } catch (error) {
    const commit = repo.check?.headCommit;
    if (signal.aborted || !commit || commit === repo.index?.commit || !(await source.hasFetched?.(commit))) throw error;
    return { head: { commit, ref: repo.ref }, failure: toFailure(error) };
  }
}

/** Returns the check that a successful build implies. An archive implies none, as it may be old or lack files. */
function checkAfter(
  { head, failure, scope, snapshot, isPartial }: Outcome,
  last: CheckRecord | null,
): CheckRecord | null {
  if (head.isExport) return null;
  if (failure) return { ...unreached(last, failure), lastKnown: undefined };
  if (isPartial) return reached(head);
  return {
    ...reached(head),
    distance: head.commit ? { ahead: 0, behind: 0 } : null,
    changedFiles: 0,
    scope: JSON.stringify(scope),
    uncommittedFiles: uncommittedCount(snapshot),
  };
}

/**
 * The merges that cannot be left to the background: all that purge secrets, or else one that clears a backlog. They keep
 * HEAD's versions of uncommitted files, or the old segments could not be collected.
 */
async function* urgentMerges(
  context: Needs<'catalog' | 'analysers'>,
  { index }: RepoRecord,
  { files, snapshot, recipe }: Built,
  purges: boolean,
): ReturnType<typeof storeMerges> {
  const own = await context.catalog.stored(index?.segments ?? []);
  if (!purges && !hasBacklog(own)) return;
  const committed = new Set(snapshot.committed?.map((file) => docKeyOf(file, recipe)));
  const segments = new Set([
    ...segmentsOf(files),
    ...own.filter(({ docs }) => docs.some(({ key }) => committed.has(key))),
  ]);
  const live = new Set([...files.map(({ key }) => key), ...committed]);
  const groups = planMerges([...segments], live, purges);
  yield* storeMerges(context, purges ? groups : groups.slice(0, 1), live);
}

async function movePointer(
  context: Needs<
    'store' | 'repos' | 'bus' | 'catalog' | 'snapshots' | 'reader' | 'analysers' | 'fingerprints' | 'external'
  >,
  job: BuildRequest,
  outcome: Outcome,
): Promise<void> {
  const { snapshot, files, head, scope, submodules } = outcome;
  const segments = segmentsOf(files);
  const unembedded = await fillVectors(context, job, segments);
  job.report({ phase: 'saving', done: 0 });
  const { external } = context;
  if (external && unembedded.size > 0)
    throw new TidemarkError(
      'asset-unavailable',
      'The built-in model could not be loaded, so the chunks have no vectors.',
    );
  if (external) await publish(context, external, job, files);
  const summary = await summariseFiles(context, files, unembedded);
  const earlier = await context.repos.get(job.repoId);
  const purges = !outcome.unnarrowed && (await holdsSecrets(context, earlier, outcome));
  for await (const merge of urgentMerges(context, earlier, outcome, purges)) {
    job.signal.throwIfAborted();
    summary.segments = afterMerge(summary.segments, merge);
  }
  const writes = await context.snapshots.writesOf(snapshot);
  job.signal.throwIfAborted();
  await context.repos.edit(job.repoId, (repo, along) => {
    along.push(...writes);
    // The replaced index is not kept as a baseline, since its secrets would then stay in storage.
    if (purges) repo.previous = undefined;
    else if (repo.index && repo.index.merkleRoot !== snapshot.tree.hash)
      repo.previous = { snapshot: repo.index.snapshot, recipe: repo.index.recipe, commit: repo.index.commit };
    repo.index = {
      snapshot: snapshot.id,
      recipe: outcome.recipe,
      commit: head.commit,
      merkleRoot: snapshot.tree.hash,
      builtAt: new Date().toISOString(),
      ...summary,
      scope: JSON.stringify(scope),
      ...(files.length === 0 && { whyEmpty: whyEmpty(snapshot) }),
      ...(submodules.length > 0 && { submodules }),
      isPartial: outcome.isPartial || Boolean(head.isExport),
    };
    repo.ref = head.ref;
    repo.unnarrowed = outcome.unnarrowed;
    // This marks the chosen model as unfinished, so that it embeds the new chunks even after a reload.
    if (repo.settings.model.provider !== 'built-in') repo.modelWork ??= { done: 0, total: 0 };
    repo.draft = null;
    if (job.patternsOnly) {
      // The last check's counts were made under the old patterns.
      if (repo.check) learn(repo, unreached(repo.check, repo.check.error));
    } else {
      along.push({ table: 'missing', key: repo.id });
      repo.redo = undefined;
      repo.check = checkAfter(outcome, repo.check);
    }
    endBuild(repo);
  });
  await external?.releaseOthers(job.repoId, snapshot.id, asHeld(files));
}
