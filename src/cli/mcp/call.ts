/** The steps that local tools share: find the folder, update its index, and state the answer's freshness. */
import { existsSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { sleep } from '../../core/async';
import { TidemarkError } from '../../core/errors';
import type { Repo } from '../../engine/api';
import type { CatchUpOptions, Codebase, OpenedRepo } from '../codebase';
import type { AskOptions, Session } from '../session';
import { folderTarget, isNoProject, outermost, type Target } from '../target';
import { budgetOf } from '../text/budget';
import { freshnessLine, placeOf } from '../text/format';
import type { Call } from './tool';

/** Clients time out after a minute. After this long, a call answers from what is indexed so far. */
const CATCH_UP_TIMEOUT_MS = 40_000;

export interface LocalCall extends Call {
  session: Session;
  /** The folders that the call names, or else the client's roots, or else the working directory. */
  folders: string[];
}

export function absolute(folder: string): string {
  if (isAbsolute(folder)) return folder;
  const advice = 'Leave it out for the current project; a query can narrow that with path:.';
  throw new TidemarkError('bad-argument', `The path must be absolute, and “${folder}” is not. ${advice}`);
}

/** Picks the folder that contains `input.file`, or else the first folder. */
export function targetFor(folders: readonly string[], input: { path?: string; file?: string }): Target {
  const { file } = input;
  const holds = (folder: string): boolean =>
    file !== undefined && resolve(folder, file).startsWith(folder) && existsSync(resolve(folder, file));
  const folder = absolute(folders.find(holds) ?? folders[0]);
  // Some clients start their servers in the home folder or at the top of the disk.
  if (!input.path && isNoProject(folder))
    throw new TidemarkError('bad-argument', `The working directory is ${folder}, which is not a project. Give a path.`);
  return folderTarget(folder);
}

export async function catchUpWithTimeout(
  codebase: Codebase,
  begun: OpenedRepo,
  options?: CatchUpOptions,
): Promise<Repo> {
  const waited = new AbortController();
  const repo = await Promise.race([
    codebase.catchUp(begun, options),
    sleep(CATCH_UP_TIMEOUT_MS, waited.signal),
  ]).finally(() => waited.abort());
  return repo ?? (await codebase.find()).own ?? begun.repo;
}

export function localCall(session: Session, folders: string[], signal: AbortSignal): LocalCall {
  const answer: Call['answer'] = async (input, run, { coversAll, ...options } = {}) => {
    const targets = coversAll ? outermost(folders.map((one) => targetFor([one], input))) : [targetFor(folders, input)];
    const catchUp: AskOptions['catchUp'] = (codebase, begun) => catchUpWithTimeout(codebase, begun, options);
    const answered = await session.ask(targets, { signal, catchUp }, async (asked) => {
      const others = !coversAll && folders.length > 1 ? ' The other roots were not asked.' : '';
      const head = asked.repos.map((repo) =>
        [freshnessLine(repo), folders.length > 1 && `Of ${placeOf(repo)}.${others}`, repo.updateError?.message]
          .filter(Boolean)
          .join(' '),
      );
      return [...head, await run(asked, budgetOf(input.maxTokens, ...head))].join('\n');
    });
    return answered.answer;
  };
  return { session, folders, answer };
}
