/** Which repo an index file is for. It replaces an index only as a later state of the same project. */
import { TidemarkError } from '../../core/errors';
import { listFiles } from '../../core/snapshot/merkle';
import { isSameProject, type Succession, wouldReplace } from '../../core/snapshot/succession';
import { parseRemoteAddress, shortRef } from '../../core/source/remote-address';
import { unusedName } from '../../core/wording';
import type { ReplaceOptions } from '../api';
import { type Needs, openSource, quietJob } from '../context';
import { newRepo, remoteRepoId, shortId } from '../repos/add';
import { unlessDamaged } from '../storage/read';
import type { RepoRecord } from '../storage/records';
import type { IndexFile } from './schema';

/** A repo that is already here, or a new one. A file with no remote can stand beside a namesake, and one with a remote cannot. */
export async function repoFor(
  context: Needs<'repos' | 'sources' | 'secrets' | 'snapshots'>,
  file: IndexFile,
  { replace, into }: ReplaceOptions & { into?: string },
): Promise<RepoRecord> {
  const { name, remote, root, include, exclude } = file;
  const all = await context.repos.all();
  const fresh = (facts: Omit<Parameters<typeof newRepo>[0], 'root'>): RepoRecord => {
    const repo = newRepo({ ...facts, root });
    return { ...repo, settings: { ...repo.settings, include, exclude } };
  };
  const unlessItLoses = async (known: RepoRecord): Promise<RepoRecord> => {
    const succession = replace ? 'later' : await successionOf(context, known, file);
    if (succession === 'later') return known;
    throw new TidemarkError('would-replace', wouldReplace(known.name, 'This index file', succession));
  };

  if (remote) {
    const { url, identity } = parseRemoteAddress(remote.url);
    const id = remoteRepoId(identity, remote.ref, root);
    const known = all.find((repo) => repo.id === id);
    if (known) return unlessItLoses(known);
    const source = { ...remote, kind: 'remote' as const, url };
    return {
      ...fresh({ id, sourceId: shortId(identity), name, ref: shortRef(remote.ref), source }),
      awaitsConsent: true,
    };
  }
  const imports = all.filter(({ source }) => source.kind === 'import');
  const chosen = imports.find(({ id }) => id === into);
  if (chosen) return unlessItLoses(chosen);
  for (const known of imports.filter((repo) => repo.name === name || repo.name.startsWith(`${name} (`)))
    if ((await successionOf(context, known, file)) === 'later') return known;
  const ownName = unusedName(
    name,
    imports.map((repo) => repo.name),
  );
  const id = shortId(`import ${ownName}`);
  return fresh({ id, sourceId: id, name: ownName, ref: null, source: { kind: 'import' } });
}

async function successionOf(
  context: Needs<'sources' | 'secrets' | 'snapshots'>,
  known: RepoRecord,
  file: IndexFile,
): Promise<Succession> {
  const { index, source, awaitsConsent } = known;
  if (!index || (index.merkleRoot === file.merkleRoot && index.commit === file.commit)) return 'later';
  const byTime = Date.parse(file.builtAt) < Date.parse(index.builtAt) ? 'earlier' : 'later';
  if (source.kind === 'import') {
    // Projects from one template share most of their files.
    if (known.lineage && file.lineage && known.lineage !== file.lineage) return 'unrelated';
    const blobs = new Map(file.files.map(({ path, blob }) => [path, blob]));
    const snapshot = await context.snapshots.get(known.unnarrowed ?? index).catch(unlessDamaged);
    return snapshot && (await isSameProject(listFiles(snapshot.tree), async (path) => blobs.get(path)))
      ? byTime
      : 'unrelated';
  }
  if (awaitsConsent || !index.commit || !file.commit || index.commit === file.commit) return byTime;
  // An old commit can be indexed late, so the history decides where the remote gives it.
  const counting = (await openSource(context, known)).distance(index.commit, file.commit, quietJob().signal);
  return counting.then(
    ({ ahead, behind }) => (ahead === 0 ? 'later' : behind === 0 ? 'earlier' : 'unrelated'),
    () => byTime,
  );
}
