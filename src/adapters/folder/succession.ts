/** How an upload or an archive stands to a repo that was made from an earlier one. */
import { tooLarge } from '../../core/inclusion/content';
import type { RepoPath } from '../../core/paths';
import { listFiles } from '../../core/snapshot/merkle';
import { isSameProject, type Succession } from '../../core/snapshot/succession';
import type { Store } from '../../engine/ports';
import { unlessDamaged } from '../../engine/storage/read';
import type { RepoRecord } from '../../engine/storage/records';
import { Snapshots } from '../../engine/storage/snapshots';
import { type Unpacked, unpackArchive } from '../archive/archive';
import { blobIdOf } from '../git/object-id';
import { CLOCK_TICK_MS, type Folder } from './folder';

/** What a code host or a browser adds to an archive's name: `-main`, `-v2`, `-2.1.0`, `-3f2a9c1`, ` (1)`. A lone number tells projects apart as often as versions. */
const VERSION_SUFFIX = /(-(main|master|dev\w*|trunk|(v|\d+\.)\d[\w.-]*|(?=\d*[a-f])[0-9a-f]{7,40}))?( \(\d+\))?$/i;

export const withoutVersion = (name: string): string => name.replace(VERSION_SUFFIX, '');
export const archiveStem = ({ name = '' }: Blob & { name?: string }): string =>
  name.replace(/\.(zip|tgz|tar\.gz)$/i, '');

async function hasSameFiles(store: Store, { index }: RepoRecord, folder: Folder): Promise<boolean> {
  const snapshot = index && (await new Snapshots(store).get(index).catch(unlessDamaged));
  const blobAt = async (path: RepoPath): Promise<string | undefined> => {
    const file = await folder.open(path);
    return file && !tooLarge(file.size) ? blobIdOf(await file.read()) : undefined;
  };
  return isSameProject(snapshot ? listFiles(snapshot.tree) : [], blobAt);
}

/** Folders made from one template share much content, but not the times at which it was written. */
export async function uploadSuccession(
  store: Store,
  repo: RepoRecord,
  name: string,
  folder: Folder,
): Promise<Succession> {
  if (
    repo.name.replace(/ \(\d+\)$/, '') !== name.replace(/ \(\d+\)$/, '') ||
    !(await hasSameFiles(store, repo, folder))
  )
    return 'unrelated';
  const ages: number[] = [];
  for (const [path, { modified }] of (await store.get('fileStats', repo.sourceId)) ?? []) {
    const file = await folder.open(path);
    if (file && !Number.isNaN(modified)) ages.push(modified - file.modified);
  }
  if (ages.some((age) => age > 0)) return 'earlier';
  return ages.filter((age) => age === 0).length >= ages.length / 2 ? 'later' : 'unrelated';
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
  const isNamesake = archiveStem(stored)
    ? withoutVersion(archiveStem(stored)) === withoutVersion(archiveStem(file))
    : repo.name === withoutVersion(given.top ?? archiveStem(file));
  if (!isNamesake || !(await hasSameFiles(store, repo, given.folder))) return 'unrelated';
  const earlier = await unpackArchive(stored, repo.name);
  const [was, now] = [versionOf(stored, earlier), versionOf(file, given)];
  const order = was && now ? now.localeCompare(was, 'en', { numeric: true }) : 0;
  return order < 0 || given.newest < earlier.newest - CLOCK_TICK_MS ? 'earlier' : 'later';
}

/** It sorts as versions do: a pre-release comes before its release. */
function versionOf(file: Blob, { top = '' }: Unpacked): string | undefined {
  const [, number, stage = 'z'] =
    /-(?:v|(?=\d+\.))(\d+(?:\.\d+)*)[.-]?([a-z][\w.]*)?/i.exec(`${archiveStem(file)} ${top}`) ?? [];
  return number && `${number} ${stage}`;
}
