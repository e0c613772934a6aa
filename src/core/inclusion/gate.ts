/** Judges any path by the rules that a scan applies folder by folder, without needing the source. */
import { remembered } from '../collections';
import { folderOf, type RepoPath } from '../paths';
import type { SkippedPath } from '../snapshot/snapshot';
import { Rules } from './rules';
import type { Scope, SourceRules } from './scope';
import type { SkipReason } from './skip-reason';

/** Returns the skip entry of an excluded path or of its excluded ancestor. A folder's path ends in a slash. */
export type Gate = (path: RepoPath) => SkippedPath | undefined;

const NO_RULES: SourceRules = { folders: [], untracked: [] };

/** Blocks paths that must not be read: secrets, and whatever a pattern or an ignore file excludes. */
export const readingGate = (scope: Scope, rules = NO_RULES): Gate => gateOf(scope, rules, false);

/** Blocks every path that a build leaves out, which adds dependencies, lock files and minified files. */
export const indexingGate = (scope: Scope, rules = NO_RULES): Gate => gateOf(scope, rules, true);

export function joinGates(gates: readonly Gate[]): Gate {
  return (path) => gates.reduce<SkippedPath | undefined>((stopped, gate) => stopped ?? gate(path), undefined);
}

function gateOf(scope: Scope, { folders, untracked }: SourceRules, skipsNoise: boolean): Gate {
  const found = new Map(folders.map((folder) => [folder.path, folder]));
  const untrackedPaths = new Set(untracked);
  const isTracked = (path: RepoPath): boolean => {
    if (path === '' || untracked.length === 0) return true;
    const folder = folderOf(path);
    return !untrackedPaths.has(path) && (found.get(folder)?.git !== undefined || isTracked(folder));
  };
  const entered = new Map<RepoPath, Rules | SkippedPath>();
  const enter = (path: RepoPath): Rules | SkippedPath =>
    remembered(entered, path, () => {
      const outer = path === '' ? undefined : enter(folderOf(path));
      if (outer && !(outer instanceof Rules)) return outer;
      const verdict = outer ? outer.verdictOn(path, 'folder', isTracked(path)) : Rules.atTop(scope, { skipsNoise });
      if (!(verdict instanceof Rules)) return { path: `${path}/`, reason: verdict as SkipReason };
      return verdict.with(found.get(path) ?? { path, ignoreFiles: {} }, isTracked(path));
    });
  const judge: Gate = (path) => {
    const rules = enter(folderOf(path));
    if (!(rules instanceof Rules)) return rules;
    const reason = path.endsWith('/') ? undefined : (rules.verdictOn(path, 'file', isTracked(path)) as SkipReason);
    return reason && { path, reason };
  };
  const verdicts = new Map<RepoPath, SkippedPath | false>();
  return (path) => remembered(verdicts, path, () => judge(path) ?? false) || undefined;
}
