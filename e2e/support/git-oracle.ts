/** What git says of a history, in the forms that Tidemark's answers are compared in. */
import { runGit } from './git';

const rows = (text) => text.split('\n').filter(Boolean);

export const gitLog = (dir, ...args) =>
  rows(runGit(dir, ['log', '--format=%H', '-s', ...args])).filter((row) => /^\w{40}$/.test(row));

/** By line, the commit's id. It is null for a line that is not committed. */
export function gitBlame(dir, path, ...revision) {
  const ids = runGit(dir, ['blame', '--porcelain', ...revision, '--', path]).match(/^\w{40}(?= \d+ \d+)/gm) ?? [];
  return ids.map((id) => (/^0+$/.test(id) ? null : id));
}

export const byLine = (ranges) =>
  ranges.flatMap(({ startLine, endLine, commit }) => Array(endLine - startLine + 1).fill(commit?.id ?? null));

/** `3 1 old.js new.js`, sorted. */
export function gitNumstat(dir, ...range) {
  const fields = runGit(dir, ['diff', '--numstat', '-z', ...range]).split('\0');
  const files = [];
  while (fields.length > 1) {
    const [added, deleted, path] = fields.shift().split('\t');
    files.push([added, deleted, ...(path ? [path] : fields.splice(0, 2))].join(' '));
  }
  return files.sort();
}

export const numstat = ({ files }) =>
  files
    .map(({ additions, deletions, oldPath, path }) =>
      [additions ?? '-', deletions ?? '-', oldPath ?? [], path].flat().join(' '),
    )
    .sort();

export const idsOf = (commits) => commits.map(({ id }) => id);
