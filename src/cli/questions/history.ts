/** The commits of a symbol, a path or some lines, and one commit with its diff. */
import { TidemarkError } from '../../core/errors';
import { isWithin } from '../../core/paths';
import { counted } from '../../core/wording';
import type { ChangedFile, FileDiff, Log, LogEntry } from '../../engine/api';
import type { QueryContext } from '../session';
import { parseLineRange, pathIn } from '../target';
import { sourceOf, usesOf } from './explore';

const DIFFS_READ = 20;
const NAMESAKES_NAMED = 8;

export interface LogRequest {
  symbol?: string;
  file?: string;
  /** A range as the user typed it: `10,20` or `10-20`. */
  lines?: string;
  limit: number;
  at?: string;
}

export async function logOf(asked: QueryContext, { symbol, file, lines: typed, limit, at }: LogRequest): Promise<Log> {
  const { service, repo, target, signal } = asked;
  const lines = typed === undefined ? undefined : parseLineRange(typed);
  if (symbol === undefined)
    return service.history(repo.id, { path: file && pathIn(target, file), lines, limit, at, signal });
  if (at)
    throw new TidemarkError(
      'bad-argument',
      'A symbol’s lines are known only in the index, and not at another revision.',
    );
  const { definitions } = await usesOf(asked, { symbol, file, line: lines?.[0] });
  if (definitions.length === 0) throw new TidemarkError('bad-argument', `No definition of ${symbol} was found.`);
  // Overloads and their implementation are one symbol.
  const [{ path, container }] = definitions;
  const own = definitions.filter((one) => one.path === path && one.container === container);
  const sources = await Promise.all(own.map((place) => sourceOf(asked, place)));
  const range: [number, number] = [
    Math.min(...sources.map(({ startLine }) => startLine)),
    Math.max(...own.map(({ line, endLine = line }) => endLine)),
  ];
  const log = await service.history(repo.id, { path, lines: range, limit, signal });
  const others = definitions.filter((one) => !own.includes(one)).map((one) => `${one.path}:${one.line}`);
  const named = `${others.slice(0, NAMESAKES_NAMED).join(', ')}${others.length > NAMESAKES_NAMED ? ', …' : ''}`;
  const leftOut = others.length > 0 ? ` Its namesakes are left out: ${named}.` : '';
  return { ...log, notices: [`Of ${path}:${range.join('-')}.${leftOut}`, ...log.notices] };
}

export interface ShownCommit {
  commit: LogEntry | undefined;
  /** Only the first `DIFFS_READ` files can have a diff. */
  files: (ChangedFile & { diff?: FileDiff })[];
  notices: string[];
}

export async function showCommit(
  { service, repo, target, signal }: QueryContext,
  head: string,
  file?: string,
): Promise<ShownCommit> {
  const sides = { against: 'parent', head, signal };
  const { files, notices } = await service.compare(repo.id, sides);
  const [commit] = (await service.history(repo.id, { at: head, limit: 1, signal })).commits;
  const within = file ? pathIn(target, file) : '';
  const wanted = files.filter(({ path, oldPath }) => [path, oldPath].some((one) => one && isWithin(one, within)));
  const shown: ShownCommit['files'] = [];
  for (const [i, changed] of wanted.entries()) {
    const { path, oldPath, whyNoDiff } = changed;
    const isRead = i < DIFFS_READ && !whyNoDiff;
    shown.push({ ...changed, diff: isRead ? await service.diff(repo.id, path, { ...sides, oldPath }) : undefined });
  }
  const others = files.length - wanted.length;
  return {
    commit,
    files: shown,
    notices: [
      ...notices,
      ...(others > 0 ? [`It also changed ${counted(others, 'other file')}.`] : []),
      ...(wanted.length > DIFFS_READ
        ? [`Only ${DIFFS_READ} files have their diff. Name a file to see another’s.`]
        : []),
    ],
  };
}
