/** The files of a comparison, with their line counts. */

import { sum } from '../collections';
import { roleOf } from '../inclusion/role';
import { describeSkip } from '../inclusion/skip-reason';
import { languageOfPath } from '../languages';
import { compareText, type RepoPath } from '../paths';
import type { FileChange, Texts } from './commit';
import { diffTexts, type Hunk } from './diff';
import { withRenames } from './renames';
import type { VersionText } from './version-text';

/** This is the order in which a reviewer wants to see files. */
const ROLES = ['source', 'test', 'config', 'example', 'doc', 'generated'];

const NO_TEXT: VersionText = { text: '', exact: '' };

export interface ChangedFile {
  path: RepoPath;
  oldPath?: RepoPath;
  change: 'added' | 'modified' | 'removed' | 'renamed';
  /** These are null if the lines were not compared. */
  additions: number | null;
  deletions: number | null;
  whyNoDiff?: string;
}

export interface FileDiff {
  before: string;
  after: string;
  hunks: Hunk[];
  whyNoDiff?: string;
}

const noDiff = (whyNoDiff: string): FileDiff => ({ before: '', after: '', hunks: [], whyNoDiff });

export async function diffOf<Content>(change: FileChange<Content>, texts: Texts<Content>): Promise<FileDiff> {
  await texts.fetch(contentsOf([change]));
  const [before, after] = await Promise.all(
    [change.before, change.after].map((side) => (side ? texts.read(side) : NO_TEXT)),
  );
  const withheld = after?.withheld ?? before?.withheld;
  if (withheld) return noDiff(describeSkip(withheld));
  if (before === undefined || after === undefined) return noDiff('Binary, or too large to compare');
  const [was, is] = [before.exact, after.exact];
  const shown = { before: before.text, after: after.text };
  return {
    ...shown,
    hunks: was === undefined || is === undefined ? diffTexts(shown.before, shown.after) : diffTexts(was, is),
  };
}

export function contentsOf<Content>(changes: readonly FileChange<Content>[]): Content[] {
  return changes.flatMap(({ before, after }) => [before, after]).filter((content) => content !== undefined);
}

/** Lists source files first. Only the first `most` files are read and diffed. */
export async function describeChanges<Content extends { id: string }>(
  changes: readonly FileChange<Content>[],
  texts: Texts<Content>,
  most: number,
): Promise<ChangedFile[]> {
  const ordered = changes
    .map((change) => ({ change, rank: ROLES.indexOf(roleOf(change.path, languageOfPath(change.path))) }))
    .sort((a, b) => a.rank - b.rank || compareText(a.change.path, b.change.path))
    .map(({ change }) => change);
  const read = ordered.slice(0, most);
  await texts.fetch(contentsOf(read));
  const named = ({ path, oldPath, before, after }: FileChange<Content>): ChangedFile => ({
    path,
    ...(oldPath && { oldPath }),
    change: oldPath ? 'renamed' : !before ? 'added' : !after ? 'removed' : 'modified',
    additions: null,
    deletions: null,
  });
  const files: ChangedFile[] = [];
  for (const change of await withRenames(read, texts)) {
    const { hunks, whyNoDiff } = await diffOf(change, texts);
    const [additions, deletions] = [sum(hunks.map(({ added }) => added)), sum(hunks.map(({ removed }) => removed))];
    files.push({ ...named(change), ...(whyNoDiff ? { whyNoDiff } : { additions, deletions }) });
  }
  return [...files, ...ordered.slice(most).map(named)];
}
