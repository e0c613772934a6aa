/** `log` and `blame`, and commits as text. */
import { existsSync, realpathSync } from 'node:fs';
import { isAbsolute, relative } from 'node:path';
import { TidemarkError } from '../core/errors';
import { rowsOf } from '../core/history/diff';
import { tidyPath } from '../core/paths';
import { dayOf, printable, shortCommit, whereItStops } from '../core/wording';
import type { LogEntry } from '../engine/api';
import { indexed, print } from './commands';
import { commitLine } from './format';
import type { Target } from './target';

interface Options {
  json?: boolean;
  at?: string;
  /** Downloads a history that is large. */
  deep?: boolean;
}

const ADVICE = ' --deep downloads more.';
const AUTHOR_WIDTH = 16;

async function opened(typed: string, { at, deep }: Options): ReturnType<typeof indexed> {
  const { codebase, repo } = await indexed(typed);
  if (deep) await codebase.engine.history.deepen(repo.id, { at });
  return { codebase, repo };
}

function pathIn({ kind, where }: Target, typed: string): string {
  if (kind !== 'folder' || !isAbsolute(typed)) return tidyPath(typed);
  return tidyPath(relative(where, existsSync(typed) ? realpathSync.native(typed) : typed));
}

function linesIn(typed: string): [number, number] {
  const [, from, to = from] = /^(\d+)(?:[,-](\d+))?$/.exec(typed) ?? [];
  if (!from) throw new TidemarkError('bad-argument', `“${typed}” is no range of lines. Write it as 10,20.`);
  return [Number(from), Number(to)];
}

export async function log(
  typed: string,
  options: Options & { path?: string; lines?: string; limit: number },
): Promise<number> {
  const { json, at, limit } = options;
  const lines = options.lines === undefined ? undefined : linesIn(options.lines);
  const { codebase, repo } = await opened(typed, options);
  const path = options.path && pathIn(codebase.target, options.path);
  const found = await codebase.engine.history.log(repo.id, { path, lines, limit, at });
  for (const notice of found.notices) console.error(printable(notice));
  if (found.cut?.canDeepen) console.error(ADVICE.trim());
  if (found.hasMore) console.error('A higher --limit gives older commits.');
  if (json || found.commits.length > 0) print(json, found, found.commits.map(commitLine).join('\n'));
  return found.cut ? 2 : found.commits.length > 0 ? 0 : 1;
}

export async function blame(file: string, typed: string, options: Options): Promise<number> {
  const { codebase, repo } = await opened(typed, options);
  const [{ json, at }, path] = [options, pathIn(codebase.target, file)];
  const { history } = codebase.engine;
  const ranges = await history.blame(repo.id, path, { at });
  const rows = rowsOf(
    at
      ? await history.textAt(repo.id, path, { at })
      : (await codebase.read(repo.id, (searcher) => searcher.readFile(repo.id, path))).text,
  );
  const label = (commit: LogEntry | null): string =>
    commit
      ? `${commit.isBoundary ? '^' : ' '}${shortCommit(commit.id)} ${dayOf(commit.authorTime)} ${printable(commit.author).slice(0, AUTHOR_WIDTH)}`
      : ' not committed';
  const lines = ranges.flatMap(({ startLine, endLine, commit }) =>
    rows
      .slice(startLine - 1, endLine)
      .map(
        (row, i) => `${label(commit).padEnd(20 + AUTHOR_WIDTH)} ${String(startLine + i).padStart(5)} ${printable(row)}`,
      ),
  );
  const cut = ranges.find((range) => range.cut)?.cut;
  if (cut) console.error(printable(`Lines marked ^ may be older. ${whereItStops(cut)}${cut.canDeepen ? ADVICE : ''}`));
  print(json, ranges, lines.join('\n'));
  return cut ? 2 : 0;
}
