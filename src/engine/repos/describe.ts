import { describeSkip } from '../../core/inclusion/skip-reason';
import { embedsCards, isSameModel } from '../../core/models/choice';
import { compareText } from '../../core/paths';
import type { Doc } from '../../core/segment/segment';
import type { FileEntry, Repo } from '../api';
import type { Needs } from '../context';
import { blockerOf } from '../freshness/auto-update';
import { freshnessOf } from '../freshness/describe';
import type { RepoView } from '../gate/views';
import { isDrafted } from '../stages/lacks';
import type { RepoRecord } from '../storage/records';

export function describeRepo(repo: RepoRecord, buildsElsewhere: boolean): Repo {
  const updateBlocker = blockerOf(repo, buildsElsewhere);
  const { id, name, sourceId, source, ref, root, settings, index, builds } = repo;
  const defaultBranch =
    settings.defaultBranch ||
    (repo.check?.defaultBranch ?? (source.kind === 'remote' && source.defaultBranch)) ||
    undefined;
  const hasHistory =
    source.kind === 'remote' || (['folder', 'revision'].includes(source.kind) && Boolean(index?.commit));
  const running = repo.draft?.running;
  const isOnBranch = hasHistory && defaultBranch && ref !== defaultBranch;
  return {
    id,
    name,
    sourceId,
    defaultBranch,
    hasHistory,
    usualBase: isOnBranch ? `ref:${defaultBranch}` : repo.check?.uncommittedFiles ? 'HEAD' : 'previous',
    source: source.kind === 'remote' ? { kind: source.kind, url: source.url, ref: source.ref } : source,
    ref,
    ...(repo.path && { path: repo.path }),
    root,
    settings,
    index: index && {
      commit: index.commit,
      merkleRoot: index.merkleRoot,
      builtAt: index.builtAt,
      files: index.files,
      chunks: index.chunks,
      embedded: Math.max(0, index.embedded - chunksAwaitingModel(repo)),
      cardsPending: index.cardsPending,
      sourceCardsPending: index.sourceCardsPending,
      ...(index.whyEmpty && { whyEmpty: index.whyEmpty }),
      ...(index.submodules && { submodules: index.submodules }),
    },
    lastBuild: builds[0] ?? null,
    ...(running && { building: { done: running.done, progress: running.progress } }),
    ...(repo.updateError && { updateError: repo.updateError }),
    freshness: freshnessOf(repo),
    servingModel: repo.servingModel ?? { provider: 'built-in' },
    ...(repo.modelWork && { modelWork: repo.modelWork }),
    ...(repo.awaitsConsent && { awaitsConsent: true }),
    ...(updateBlocker && { updateBlocker }),
    ...(repo.check?.via && { via: repo.check.via }),
  };
}

const CAVEATS: Record<NonNullable<Doc['caveat']>, string> = {
  'not-parsed': 'Indexed by lines: the parser gave up on it',
  'not-utf8': 'Indexed, but not valid UTF-8: some characters are unreadable',
};

/** During a first build, this is its listing, of which some files may yet be left out for their content. */
export async function describeFiles(
  { snapshots, catalog }: Needs<'catalog' | 'snapshots'>,
  repo: RepoView,
): Promise<FileEntry[]> {
  const version = isDrafted(repo) ? repo.draft : repo.index;
  if (!version) return [];
  const { tree, skipped } = await snapshots.get(version);
  const files: { path: string; doc?: Doc }[] = repo.index
    ? await catalog.allFilesOf(version)
    : catalog.list(tree, version.recipe);
  return [
    ...files.map(
      ({ path, doc }): FileEntry => ({ path, status: 'indexed', ...(doc?.caveat && { reason: CAVEATS[doc.caveat] }) }),
    ),
    ...skipped.map(
      ({ path, reason }): FileEntry => ({
        path,
        status: reason.kind === 'failed' ? 'failed' : 'skipped',
        reason: describeSkip(reason),
      }),
    ),
  ].sort((a, b) => compareText(a.path, b.path));
}

function chunksAwaitingModel({ modelWork, servingModel, settings }: RepoRecord): number {
  const isServing = servingModel && !embedsCards(servingModel) && isSameModel(servingModel, settings.model);
  return modelWork && isServing ? modelWork.total - modelWork.done : 0;
}
