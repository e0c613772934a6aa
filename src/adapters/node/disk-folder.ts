/** A folder on disk, which tracks all that has been read from it. */
import { createHash } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, isAbsolute } from 'node:path';
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { TidemarkError } from '../../core/errors';
import { folderOf, type RepoPath } from '../../core/paths';
import { isSameFile, UNKNOWN_FACTS } from '../folder/file-facts';
import type { FileFacts, Folder, FolderEntry, Folders, Peek } from '../folder/folder';
import { realFolder } from './checkout-top';
import { diskContextOf } from './disk-context';
import { listFolder, readRange, readWholeFile, statFile } from './disk-reads';
import { DiskWatch } from './disk-watch';
import type { Markers } from './markers';
import { ifSettled, Observations } from './observations';

/** Git's object files are not checked for changes: they are immutable, and a history query reads thousands. */
const GIT_OBJECT = /(^|\/)\.git\/(.*\/)?objects\/([0-9a-f]{2}\/|pack\/)/;
/** Synchronous calls yield this often, so that searches run and workers get their next batch. */
const TURN_MS = 4;

/** A smaller folder is looked at whole within a few milliseconds, so no watcher is trusted for it. */
const FEWEST_FILES_WATCHED = 2000;

interface Options {
  watches: boolean;
  /** With them, a folder in which the watcher has seen nothing is not looked at again. */
  markers?: Markers;
}

export function diskFolders(options: Options): Folders {
  return {
    async find(given) {
      const typed = typeof given === 'string' ? given.replace(/^~(?=$|[/\\])/, homedir()) : '';
      if (!isAbsolute(typed)) throw new TidemarkError('bad-argument', 'Give the absolute path of a folder.');
      const path = realFolder(typed);
      return { name: basename(path), location: path, path };
    },
    isSame: async (a, b) => a === b || orElse(undefined, () => realpathSync.native(b as string)) === a,
    open: (location) => diskFolder(location as string, options),
    readWhole: async (location, path, spare) => readWholeFile(location as string, path, spare),
    blobIdOf: (bytes) => createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex'),
    peek: (location) => peekAt(location as string),
  };
}

function orElse<T>(fallback: T, work: () => T): T {
  try {
    return work();
  } catch {
    return fallback;
  }
}

let turn: { endsAt: number; pause?: Promise<void> } = { endsAt: 0 };

/** Returns a promise to await if this thread has gone on for long enough without yielding. */
function pause(): Promise<void> | undefined {
  if (performance.now() > turn.endsAt)
    turn.pause ??= yieldToOthers().then(() => {
      turn = { endsAt: performance.now() + TURN_MS };
    });
  return turn.pause;
}

/** No name has a slash in it, and no listing's summary is undefined. */
const summaryOf = (entries: FolderEntry[] | undefined): string =>
  entries?.map(({ name, kind }) => `${name}/${kind}`).join('/') ?? '/';

/** A path that cannot be examined counts as changed, so the next scan hits the same error and reports it. */
function peekAt(root: string): Peek {
  const each = async <T>(paths: readonly string[], unknown: T, look: (path: string) => T): Promise<T[]> => {
    const seen: T[] = [];
    for (const path of paths) {
      if (seen.length % 32 === 0) await pause();
      seen.push(orElse(unknown, () => look(path)));
    }
    return seen;
  };
  return {
    files: (paths) => each(paths, UNKNOWN_FACTS, (path) => statFile(root, path)),
    listings: (paths) => each(paths, undefined, (path) => summaryOf(listFolder(root, path))),
  };
}

function diskFolder(root: string, { watches, markers }: Options): Folder {
  const listings = new Observations<string | undefined>({
    unknown: undefined,
    isSame: (a, b) => a !== undefined && a === b,
    folderOf: (path) => path,
    isUnreported: () => false,
  });
  const files = new Observations<FileFacts | undefined>({
    unknown: UNKNOWN_FACTS,
    isSame: isSameFile,
    folderOf,
    // A missing file can be a symlink whose target appears.
    isUnreported: (facts) => facts?.isLinked !== false,
  });
  const watch = new DiskWatch(root, markers);
  const stat = (path: RepoPath): FileFacts | undefined => {
    const [from, look] = [Date.now(), () => statFile(root, path)];
    if (GIT_OBJECT.test(path)) return look();
    return files.observe(path, look, (facts) => ifSettled(facts, { from, until: Date.now() }));
  };
  return {
    location: root,
    diskContext: diskContextOf(root, stat),
    async changes(peek) {
      const isQuiet = (files.size >= FEWEST_FILES_WATCHED && (await watch.takeQuiet())) || (() => false);
      return (await listings.changed(peek.listings, isQuiet)).concat(await files.changed(peek.files, isQuiet));
    },
    track: (path, facts, seen) => files.record(path, ifSettled(facts, seen)),
    watch: watches ? async (onChange) => watch.start(onChange) : undefined,
    async list(path) {
      await pause();
      watch.include(path);
      return listings.observe(path, () => listFolder(root, path), summaryOf);
    },
    async open(path) {
      if (/(^|\/)(HEAD|refs\/heads\/.+)$/.test(path)) watch.include(folderOf(path));
      const facts = stat(path);
      if (!facts) return undefined;
      const read = async (start = 0, end = facts.size): Promise<Uint8Array<ArrayBuffer>> => {
        try {
          return readRange(root, path, start, Math.min(end, facts.size));
        } catch (error) {
          files.distrust(path);
          throw error;
        }
      };
      return { ...facts, read };
    },
  };
}
