/** Decides whether an upload or archive is a later version of an indexed repo, an earlier one, or unrelated. */
import { tooLarge } from '../../core/inclusion/content';
import { blobIdOf } from '../../core/object-id';
import type { RepoPath } from '../../core/paths';
import { type BlobId, listFiles, type TreeFile } from '../../core/snapshot/merkle';
import { isSameProject, type Succession } from '../../core/snapshot/succession';
import { unnumbered } from '../../core/wording';
import type { Store } from '../../engine/ports';
import { unlessDamaged } from '../../engine/storage/read';
import type { RepoRecord } from '../../engine/storage/records';
import { Snapshots } from '../../engine/storage/snapshots';
import { type Unpacked, unpackArchive } from '../archive/archive';
import { CLOCK_TICK_MS, type Folder } from './folder';

/** Matches suffixes like `-main`, `-v2`, `-2.1.0`, `-3f2a9c1` and ` (1)`. A bare `-2` often names another project. */
const VERSION_SUFFIX = /(-(main|master|dev\w*|trunk|(v|\d+\.)\d[\w.-]*|(?=\d*[a-f])[0-9a-f]{7,40}))?( \(\d+\))?$/i;

export const withoutVersion = (name: string): string => name.replace(VERSION_SUFFIX, '');
export const archiveStem = ({ name = '' }: Blob & { name?: string }): string =>
  name.replace(/\.(zip|tgz|tar\.gz)$/i, '');

const PRE_RELEASE = /^(alpha|beta|rc|pre|a|b)[\d.]*$/i;

type Times = Unpacked['times'];

async function indexedFiles(store: Store, { index }: RepoRecord): Promise<TreeFile[]> {
  const snapshot = index && (await new Snapshots(store).get(index).catch(unlessDamaged));
  return snapshot ? listFiles(snapshot.tree) : [];
}

async function blobAt(folder: Folder, path: RepoPath): Promise<BlobId | undefined> {
  const file = await folder.open(path);
  return file && !tooLarge(file.size) ? blobIdOf(await file.read()) : undefined;
}

/** The fallback when times are inconclusive: replacing loses nothing if every indexed file is still there unchanged. */
async function successionByContent(indexed: readonly TreeFile[], folder: Folder): Promise<Succession> {
  for (const { path, blob } of indexed) if ((await blobAt(folder, path)) !== blob) return 'uncertain';
  return 'later';
}

const newest = (times: Iterable<number>): number => [...times].reduce((most, time) => Math.max(most, time || 0), 0);

/** Projects made from one template share much content, but not their files' modification times. */
function successionByTimes(was: Times, now: Times): Succession {
  const pairs = [...was]
    .map(([path, time]) => [time, now.get(path) ?? Number.NaN])
    .filter((pair) => !pair.some(Number.isNaN));
  if (pairs.some(([before, after]) => after < before)) return 'earlier';
  const unchanged = pairs.filter(([before, after]) => after === before).map(([time]) => time);
  if (unchanged.length < pairs.length / 2) return 'unrelated';
  // A missing file that is newer than all the unchanged ones suggests a diverged copy rather than a deletion.
  const lastShared = newest(unchanged);
  const lacksNewFile = [...was].some(([path, time]) => !now.has(path) && !(time <= lastShared));
  const hasNewerFile = newest(now.values()) > newest(was.values());
  return unchanged.length > 0 && hasNewerFile && !lacksNewFile ? 'later' : 'uncertain';
}

export async function uploadSuccession(
  store: Store,
  repo: RepoRecord,
  name: string,
  { folder, times }: Pick<Unpacked, 'folder' | 'times'>,
): Promise<Succession> {
  if (unnumbered(repo.name) !== unnumbered(name)) return 'unrelated';
  const indexed = await indexedFiles(store, repo);
  if (!(await isSameProject(indexed, (path) => blobAt(folder, path)))) return 'unrelated';
  const stats = (await store.get('fileStats', repo.sourceId)) ?? [];
  const byTimes = successionByTimes(new Map([...stats].map(([path, { modified }]) => [path, modified])), times);
  return byTimes === 'uncertain' ? successionByContent(indexed, folder) : byTimes;
}

export async function archiveSuccession(
  store: Store,
  repo: RepoRecord,
  file: File,
  given: Unpacked,
): Promise<Succession> {
  const stored = (await store.get('locations', repo.sourceId)) as Blob | undefined;
  if (!stored) return 'unrelated';
  // The first release kept no file name, and named the repo after the archive's top folder.
  const [storedStem, stem] = [archiveStem(stored), archiveStem(file)].map(unnumbered);
  const project = withoutVersion(given.top ?? stem);
  if (storedStem ? withoutVersion(storedStem) !== withoutVersion(stem) : repo.name !== project) return 'unrelated';
  const indexed = await indexedFiles(store, repo);
  if (!(await isSameProject(indexed, (path) => blobAt(given.folder, path)))) return 'unrelated';

  const earlier = await unpackArchive(stored, repo.name);
  const [was, now] = [versionOf(stored, earlier), versionOf(file, given)];
  const order = was && now ? now.localeCompare(was, 'en', { numeric: true }) : 0;
  const newerBy = newest(given.times.values()) - newest(earlier.times.values());
  if (order < 0 || newerBy < -CLOCK_TICK_MS) return 'earlier';
  // If the repo's name includes a version, the user keeps that version on purpose, so replacing it is uncertain.
  if (order > 0) return unnumbered(repo.name) === project ? 'later' : 'uncertain';
  if ((storedStem || stem) !== stem || earlier.top !== given.top) return 'uncertain';
  // Git gives every file of an export the time of its commit.
  const areExports = earlier.folder.exportOf && given.folder.exportOf;
  const isLater = areExports ? newerBy > 0 : successionByTimes(earlier.times, given.times) === 'later';
  return isLater ? 'later' : successionByContent(indexed, given.folder);
}

/** Returns a sort key that puts a pre-release before its release, or undefined for a variant such as `2.0-linux`. */
function versionOf(file: Blob, { top = '' }: Unpacked): string | undefined {
  const [, number, stage] =
    /-(?:v|(?=\d+\.))(\d+(?:\.\d+)*)[.-]?([a-z][\w.]*)?/i.exec(`${archiveStem(file)} ${top}`) ?? [];
  return number && (!stage || PRE_RELEASE.test(stage)) ? `${number} ${stage ?? 'z'}` : undefined;
}
