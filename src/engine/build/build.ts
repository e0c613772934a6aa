/** First index, update and resume are one operation: take a snapshot, analyse the docs not yet stored, move the pointer. */

import { toFailure } from '../../core/errors';
import { type DocKey, docKeyOf, RECIPE, type Recipe } from '../../core/segment/segment';
import { listFiles } from '../../core/snapshot/merkle';
import { type Snapshot, uncommittedCount, whyEmpty } from '../../core/snapshot/snapshot';
import { type Context, LOCK, openSource } from '../context';
import { reached } from '../freshness/check';
import type { Head, Job, Source, SourceTree } from '../ports';
import type { Placed } from '../storage/catalog';
import type { CheckRecord, RepoRecord } from '../storage/records';
import { analyseFiles } from './analyse-files';
import { endBuild } from './record';
import { type Scope, scan, scopeOf, settle } from './scan';
import { summariseFiles } from './summary';
import { earlierVectors, fillVectors } from './vectors';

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
  if (!repo.index) analysers.warm();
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

interface Built {
  snapshot: Snapshot;
  placed: Map<DocKey, Placed>;
}

async function storeDocs(context: Context, job: BuildJob, tree: SourceTree, scope: Scope): Promise<Built> {
  const { store, repos, catalog } = context;
  const { index, draft, redo } = await repos.get(job.repoId);
  const earlier =
    index?.recipe === job.recipe && redo !== 'all' ? await store.get('snapshots', index.snapshot) : undefined;
  const scanned = await scan(tree, scope, earlier, job);

  // The repo's own segments come first, so that it leans on another repo's only for docs that it lacks.
  const stored = redo === 'all' ? [] : [...(index?.segments ?? []), ...(await catalog.segments()).keys()];
  let placed = await catalog.place([...(draft?.segments ?? []), ...stored.filter((id) => !redo?.includes(id))]);
  const wanted = new Map(scanned.candidates.map((file) => [docKeyOf(file, job.recipe), file]));
  const unseen = [...wanted].filter(([key]) => !placed.has(key)).map(([, file]) => file);

  if (unseen.length > 0) {
    const planned = settle(scanned, () => undefined);
    await repos.edit(job.repoId, (repo, along) => {
      along.push({ table: 'snapshots', key: planned.id, value: planned });
      repo.draft = { snapshot: planned.id, segments: segmentsHolding(wanted.keys(), placed), recipe: job.recipe };
    });
    tree.expect?.(unseen);
    await analyseFiles(
      context,
      job,
      tree,
      unseen,
      earlierVectors(context, index && earlier ? await catalog.filesOf(index) : []),
    );
    placed = await catalog.place((await repos.get(job.repoId)).draft?.segments ?? []);
  }
  return { snapshot: settle(scanned, (file) => placed.get(docKeyOf(file, job.recipe))?.doc.skip), placed };
}

function segmentsHolding(keys: Iterable<DocKey>, placed: ReadonlyMap<DocKey, Placed>): string[] {
  return [...new Set([...keys].flatMap((key) => placed.get(key)?.segment ?? []))];
}

async function movePointer(
  context: Context,
  job: BuildJob,
  { snapshot, placed, head, check, scope }: Built & { head: Head; check: CheckRecord; scope: Scope },
): Promise<void> {
  const files = listFiles(snapshot.tree).map((file) => ({
    ...file,
    ...(placed.get(docKeyOf(file, job.recipe)) as Placed),
  }));
  const segments = [...new Set(files.map(({ segment }) => segment))];
  const unembedded = await fillVectors(context, job, segments);
  job.report({ phase: 'saving', done: 0 });
  const summary = await summariseFiles(context, files, unembedded);
  job.signal.throwIfAborted();

  await context.repos.edit(job.repoId, (repo, along) => {
    along.push({ table: 'snapshots', key: snapshot.id, value: snapshot }, { table: 'missing', key: repo.id });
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
