/** A path relative to the source's root, with forward slashes. The root itself is ''. */
export type RepoPath = string;

export function joinPath(folder: RepoPath, name: string): RepoPath {
  return folder ? `${folder}/${name}` : name;
}

export function fileName(path: RepoPath): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

export function folderOf(path: RepoPath): RepoPath {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

/** The extension is in lower case and has no dot. A dotfile has none. */
export function extensionOf(path: RepoPath): string {
  const name = fileName(path);
  const dot = name.lastIndexOf('.');
  return dot > 0 ? name.slice(dot + 1).toLowerCase() : '';
}

export function nameWithoutExtension(path: RepoPath): string {
  const name = fileName(path);
  const dot = name.lastIndexOf('.');
  return dot > 0 ? name.slice(0, dot) : name;
}

export function isWithin(path: RepoPath, folder: RepoPath): boolean {
  return folder === '' || path === folder || path.startsWith(`${folder}/`);
}

/** Normalises a folder as people type it: `./src/`, `/src`, `src\lib`. */
export function tidyPath(typed: string): RepoPath {
  return typed
    .trim()
    .split(/[\\/]/)
    .filter((part) => part !== '' && part !== '.')
    .join('/');
}

/** Compares by code unit, so that the order is the same in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** Follows `.` and `..`. */
export function resolvePath(folder: RepoPath, relative: string): RepoPath {
  const parts: string[] = [];
  for (const part of `${folder}/${relative}`.split('/')) {
    if (part === '..') parts.pop();
    else if (part !== '' && part !== '.') parts.push(part);
  }
  return parts.join('/');
}

/** Undefined if `relative` is absolute, or leads out of the source. */
export function resolveInside(folder: RepoPath, relative: string): RepoPath | undefined {
  const leaves = /^(\/|\w:)/.test(relative) || !resolvePath(`\0/${folder}`, relative).startsWith('\0');
  return leaves ? undefined : resolvePath(folder, relative);
}

export function encodePath(path: string): string {
  return path.split('/').map(encodeURIComponent).join('/');
}

/** Counts the folders above the path. */
export function depthOf(path: RepoPath): number {
  let depth = 0;
  for (let at = path.indexOf('/'); at >= 0; at = path.indexOf('/', at + 1)) depth++;
  return depth;
}

/** Sorts paths by how many leading folders they share with `from`, most first. The sort is stable. */
export function nearestFirst(from: RepoPath, paths: readonly RepoPath[]): RepoPath[] {
  const folders = from.split('/');
  const shared = (path: RepoPath): number =>
    path === from ? folders.length : path.split('/').findIndex((name, i) => name !== folders[i]);
  return paths
    .map((path) => ({ path, near: shared(path) }))
    .sort((a, b) => b.near - a.near)
    .map(({ path }) => path);
}
