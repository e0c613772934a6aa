/** Which repo an index file is for. It replaces an index only as a later state of the same project. */
import { listFiles } from '../../core/snapshot/merkle';
import { checkReplacement, findReplaced, isSameProject, type Succession } from '../../core/snapshot/succession';
import { parseRemoteAddress, shortRef } from '../../core/source/remote-address';
import { unnumbered, unusedName } from '../../core/wording';
import type { ReplaceOptions } from '../api';
import { type Needs, openSource, quietJob } from '../context';
import { newRepo, remoteRepoId, shortId } from '../repos/add';
import { unlessDamaged } from '../storage/read';
import type { RepoRecord } from '../storage/records';
import type { IndexFile } from './schema';

/** Returns an existing repo or a new one. Only a file without a remote can be added beside a repo of its name. */
export async function repoFor(
  context: Needs<'repos' | 'sources' | 'secrets' | 'snapshots'>,
  file: IndexFile,
  { into, ...options }: ReplaceOptions & { into?: string },
): Promise<RepoRecord> {
  const { name, remote, root, include, exclude } = file;
  const all = await context.repos.all();
  const fresh = (facts: Omit<Parameters<typeof newRepo>[0], 'root'>): RepoRecord => {
    const repo = newRepo({ ...facts, root });
    return { ...repo, settings: { ...repo.settings, include, exclude } };
  };
  const candidate = {
    label: 'This index file',
    successionTo: (known: RepoRecord) => successionOf(context, known, file),
  };

  if (remote) {
    const { url, identity } = parseRemoteAddress(remote.url);
    const id = remoteRepoId(identity, remote.ref, root);
    const known = all.find((repo) => repo.id === id);
    if (known) return checkReplacement(known, candidate, options).then(() => known);
    const source = { ...remote, kind: 'remote' as const, url };
    return {
      ...fresh({ id, sourceId: shortId(identity), name, ref: shortRef(remote.ref), source }),
      awaitsConsent: true,
    };
  }
  const imports = all.filter(({ source }) => source.kind === 'import');
  const chosen = imports.find(({ id }) => id === into);
  if (chosen) await checkReplacement(chosen, candidate, options);
  const namesakes = imports.filter((repo) => unnumbered(repo.name) === unnumbered(name));
  const replaced = chosen ?? (await findReplaced(namesakes, candidate, options));
  if (replaced && namesakes.includes(replaced)) return replaced;
  const ownName = unusedName(
    name,
    imports.map((repo) => repo.name),
  );
  if (replaced) return { ...replaced, name: ownName };
  const id = shortId(crypto.randomUUID());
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
  // Build times do not prove which commit is later, since an old commit or another branch can be indexed late.
  const unproven = byTime === 'later' ? 'uncertain' : byTime;
  if (source.kind === 'import') {
    // Projects from one template share most of their files.
    if (known.lineage && file.lineage && known.lineage !== file.lineage) return 'unrelated';
    const blobs = new Map(file.files.map(({ path, blob }) => [path, blob]));
    const snapshot = await context.snapshots.get(known.unnarrowed ?? index).catch(unlessDamaged);
    if (!snapshot || !(await isSameProject(listFiles(snapshot.tree), async (path) => blobs.get(path))))
      return 'unrelated';
  }
  // Two checkouts of one commit can hold different uncommitted work.
  if (index.commit === file.commit) return file.lineage && file.lineage === known.lineage ? byTime : unproven;
  if (source.kind === 'import' || awaitsConsent || !index.commit || !file.commit) return unproven;
  const counting = (await openSource(context, known)).distance(index.commit, file.commit, quietJob().signal);
  return counting.then(
    ({ ahead, behind }) => (ahead === 0 ? 'later' : behind === 0 ? 'earlier' : 'unrelated'),
    () => unproven,
  );
}
