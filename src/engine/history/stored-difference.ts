/** The difference between an index and a stored baseline, for which no history is needed. */
import type { Blob, FileChange, Texts } from '../../core/history/commit';
import { withheldText } from '../../core/history/version-text';
import type { RepoPath } from '../../core/paths';
import { docKeyOf } from '../../core/segment/segment';
import { blobAt } from '../../core/snapshot/merkle';
import { skippedAt } from '../../core/snapshot/snapshot';
import type { Baseline, Side } from '../api';
import type { Needs } from '../context';
import { versionsToCompare } from '../graph/baselines';
import { type DocLocator, locatorOf } from '../storage/catalog';
import { damaged } from '../storage/read';
import type { RepoRecord } from '../storage/records';
import type { Difference } from './compare';

type SideName = 'before' | 'after';

function baseOf({ index, previous }: RepoRecord, against: Baseline, other: RepoRecord | undefined): Side {
  if (other) return { name: [other.name, other.ref].filter(Boolean).join(' '), commit: other.index?.commit ?? null };
  return against === 'HEAD'
    ? { name: 'HEAD', commit: index?.commit ?? null }
    : { name: 'the index before the last update', commit: previous?.commit ?? null };
}

export async function storedDifference(
  context: Needs<'snapshots' | 'catalog' | 'reader'>,
  repo: RepoRecord,
  against: Baseline,
  other: RepoRecord | undefined,
): Promise<Difference> {
  const { catalog, reader } = context;
  const versions = await versionsToCompare(context, repo, against, other);
  // A blob's `commit` holds the name of its side here. A file that its side left out has an empty id.
  const blobOn = (side: SideName, path: RepoPath): Blob | undefined => {
    const id = blobAt(versions[side].tree, path);
    return id || skippedAt(versions[side], path) ? { id: id ?? '', commit: side, path } : undefined;
  };
  const changeAt = (path: RepoPath, oldPath: RepoPath): FileChange => ({
    path,
    before: blobOn('before', oldPath),
    after: blobOn('after', path),
  });
  const keyOf = ({ id, commit, path }: Blob): string =>
    docKeyOf({ path, blob: id }, versions[commit as SideName].recipe);

  const own = await catalog.stored([...versions.after.segments, ...versions.before.segments]);
  let locate: DocLocator = locatorOf(own, { searchable: false });
  const texts: Texts = {
    async fetch(blobs) {
      const lacking = blobs
        .filter(({ id }) => id)
        .map(keyOf)
        .filter((key) => !locate(key));
      if (lacking.length === 0) return;
      own.push(...(await catalog.holding(lacking)));
      locate = locatorOf(own, { searchable: false });
    },
    async read(blob) {
      const skipped = !blob.id && skippedAt(versions[blob.commit as SideName], blob.path);
      if (skipped) return withheldText(skipped.reason);
      const doc = locate(keyOf(blob));
      if (!doc) throw damaged();
      return { text: await reader.text(doc) };
    },
  };
  const changes = Object.values(versions.files)
    .flat()
    .map((path) => changeAt(path, path));
  return {
    sides: {
      base: baseOf(repo, against, other),
      head: { name: repo.ref ?? repo.name, commit: repo.index?.commit ?? null },
    },
    changes,
    texts,
    mostFiles: Number.POSITIVE_INFINITY,
    notices: [...versions.notices, ...(changes.length > 0 ? ['Only indexed files are compared.'] : [])],
    changeAt: async (path, oldPath) => changeAt(path, oldPath),
    listCommits: async () => ({ commits: [], count: 0 }),
  };
}
