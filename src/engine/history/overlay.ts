/** Stores both versions of a comparison's files as docs, so that the graph can lay them over the index. */
import { contentsOf } from '../../core/history/changed-files';
import type { Blob } from '../../core/history/commit';
import type { RepoPath } from '../../core/paths';
import { type Delta, deltaSize, type TreeFile } from '../../core/snapshot/merkle';
import { isMedia } from '../../core/snapshot/unread';
import { counted, shortCommit } from '../../core/wording';
import { type Context, LOCK } from '../context';
import type { Overlay } from '../graph/baselines';
import { storeBaselineDocs } from '../graph/committed';
import { collectGarbage } from '../storage/collect';
import { changesOver, type Sides, spanOf } from './compare';
import { indexOf, type OpenedHistory } from './revisions';

const FILES_ANALYSED = 1500;
/** Garbage is collected past this many unreferenced segments, since otherwise only a build would trigger that. */
const STRAY_SEGMENTS = 40;

export async function storeOverlay(context: Context, opened: OpenedHistory, sides: Sides): Promise<Overlay> {
  const { recipe, commit } = indexOf(opened.repo);
  const span = await spanOf(opened, sides);
  const { changes, texts, bytes } = await changesOver(context, opened, span);
  const files: Delta<RepoPath> = { added: [], modified: [], removed: [] };
  for (const { path, before, after } of changes) files[!before ? 'added' : !after ? 'removed' : 'modified'].push(path);
  const most = Math.min(FILES_ANALYSED, opened.history.limits.files);
  if (deltaSize(files) > most) {
    const notice = `Symbols and affected code are not worked out for more than ${counted(most, 'changed file')}.`;
    return { files, before: [], after: [], isRead: false, notices: [...span.notices, notice] };
  }

  const code = await opened.history.indexable(changes.filter(({ path }) => !isMedia(path)));
  const blobs = new Map(contentsOf(code).map((blob) => [blob.id, blob]));
  const [before, after] = (['before', 'after'] as const).map((side) =>
    code.flatMap(({ path, [side]: blob }): TreeFile[] => (blob && !blob.isSubmodule ? [{ path, blob: blob.id }] : [])),
  );
  await texts.fetch([...blobs.values()]);
  const live = new Set((await context.repos.all()).flatMap(({ index }) => index?.segments ?? []));
  if ((await context.store.keys('segmentFiles')).length > live.size + STRAY_SEGMENTS) await collectGarbage(context);
  await context.locks.hold(LOCK.records, 'shared', () =>
    storeBaselineDocs(context, [...before, ...after], recipe, ({ blob }) => bytes(blobs.get(blob) as Blob)),
  );
  const isIndexAtOtherCommit = commit !== span.to && commit !== span.from && changes.length > 0;
  const otherCommitNotice = `Affected code is looked for in the index${commit ? ` (${shortCommit(commit)})` : ''}, with the changed files swapped in.`;
  return {
    files,
    before,
    after,
    isRead: true,
    notices: isIndexAtOtherCommit ? [...span.notices, otherCommitNotice] : span.notices,
  };
}
