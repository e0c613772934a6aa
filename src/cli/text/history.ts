/** Commits, blame and diffs as text. */
import { rowsOf } from '../../core/history/diff';
import { cutAround, dayOf, printable, shortCommit } from '../../core/wording';
import type { BlameRange, FileDiff, Log, LogEntry } from '../../engine/api';
import type { ShownCommit } from '../questions/history';
import { type Budget, sectionsText, withinBudget } from './budget';
import { commitLine } from './format';
import { paint } from './paint';
import { fileChangeLine } from './review';

const AUTHOR_WIDTH = 16;
const CONTEXT_ROWS = 3;

/** Includes the start of each commit message's body, which often gives the reason for the change. */
export function logText({ commits, notices, hasMore }: Log, budget: Budget): string {
  const reasonOf = ({ body }: LogEntry): string[] => {
    const reason = body
      .replace(/^[\w-]+-by:.*/gim, '')
      .replace(/\s+/g, ' ')
      .trim();
    return reason ? [`  ${printable(cutAround(reason))}`] : [];
  };
  const lines = commits.flatMap((commit) => [commitLine(commit), ...reasonOf(commit)]);
  const end = hasMore ? ['(A higher limit gives older commits.)'] : lines.length > 0 ? [] : ['No commits.'];
  return withinBudget([...notices.map(printable), ...lines, ...end].join('\n'), budget);
}

export function blameText(ranges: readonly BlameRange[], text: string): string {
  const rows = rowsOf(text);
  const label = (commit: LogEntry | null): string => {
    if (!commit) return paint.dim(' not committed'.padEnd(20 + AUTHOR_WIDTH));
    const author = printable(commit.author).slice(0, AUTHOR_WIDTH).padEnd(AUTHOR_WIDTH);
    return `${commit.isBoundary ? '^' : ' '}${paint.commit(shortCommit(commit.id))} ${dayOf(commit.authorTime)} ${author}`;
  };
  return ranges
    .flatMap(({ startLine, endLine, commit }) =>
      rows
        .slice(startLine - 1, endLine)
        .map((row, i) => `${label(commit)} ${paint.line(String(startLine + i).padStart(5))} ${printable(row)}`),
    )
    .join('\n');
}

/** Formats a unified diff. A hunk's heading gives only its first line in the new version. */
function diffLines({ before, after, hunks }: FileDiff): string[] {
  const [oldRows, newRows] = [rowsOf(before), rowsOf(after)];
  const marked = (mark: string, rows: string[]): string[] => rows.map((row) => mark + printable(cutAround(row)));
  let shownTo = -1;
  return hunks.flatMap((hunk, i) => {
    const from = Math.max(0, shownTo, hunk.after - CONTEXT_ROWS);
    const heading = from > shownTo ? [`@@ ${from + 1}`] : [];
    const end = hunk.after + hunk.added;
    shownTo = Math.min(end + CONTEXT_ROWS, hunks[i + 1]?.after ?? newRows.length);
    return [
      ...heading,
      ...marked(' ', newRows.slice(from, hunk.after)),
      ...marked('-', oldRows.slice(hunk.before, hunk.before + hunk.removed)),
      ...marked('+', newRows.slice(hunk.after, end)),
      ...marked(' ', newRows.slice(end, shownTo)),
    ];
  });
}

export function commitText({ commit, files, notices }: ShownCommit, budget: Budget): string {
  const body = commit?.body.trim()
    ? commit.body
        .trim()
        .split('\n')
        .map((row) => `  ${printable(row)}`)
    : [];
  const withDiff = files.flatMap(({ diff, ...file }) =>
    diff?.hunks.length ? { title: fileChangeLine(file), lines: diffLines(diff) } : [],
  );
  const others = files.filter(({ diff }) => !diff?.hunks.length).map((file) => `  ${fileChangeLine(file)}`);
  return sectionsText(
    [...(commit ? [commitLine(commit)] : []), ...notices.map(printable)],
    [{ title: 'Message:', lines: body }, ...withDiff, { title: 'Without a diff:', lines: others }],
    budget,
  );
}
