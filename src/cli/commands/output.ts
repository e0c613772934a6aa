/** What every command shares: results on standard output, and progress and notices on standard error. */
import { counted, printable } from '../../core/wording';
import type { Repo } from '../../engine/api';
import type { CatchUpOptions, Codebase, OpenedRepo } from '../codebase';
import { type Answered, type AskOptions, type QueryContext, Session } from '../session';
import { type Target, targetOf } from '../target';
import { freshnessLine, modelLine, progressLine } from '../text/format';

export interface PrintOptions {
  json?: boolean;
}

/** Also escapes DEL and the C1 controls, which `JSON.stringify` leaves for a terminal to interpret. */
const asJson = (data: unknown): string =>
  JSON.stringify(data, null, 2).replace(/[\x7f-\x9f]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);

export function print({ json }: PrintOptions, data: unknown, text: () => string): void {
  const printed = json ? asJson(data) : text();
  if (printed) process.stdout.write(`${printed}\n`);
}

export function say(notices: readonly string[]): void {
  // This avoids `console`, which takes some milliseconds to initialise.
  for (const notice of notices) process.stderr.write(`${printable(notice)}\n`);
}

/** Prints the freshness unless the index is known to be current. Returns whether it is known to be stale. */
export function warnIfStale(repo: Repo): boolean {
  if (repo.freshness.verdict !== 'current') say([freshnessLine(repo), repo.updateError?.message ?? []].flat());
  return repo.freshness.verdict === 'stale';
}

const sessions: Session[] = [];

export function openSession(targets: readonly Target[] = []): Session {
  return sessions[sessions.push(new Session(targets)) - 1];
}

export async function closeSessions(): Promise<void> {
  for (const { client } of sessions) await client.close();
}

export const DURING_BUILD: CatchUpOptions = { early: {} };

export function catchUpWithProgress(
  session: Session,
  options?: CatchUpOptions,
): (codebase: Codebase, begun: OpenedRepo) => Promise<Repo> {
  return (codebase, begun) => {
    let last = '';
    const sayProgress = async (): Promise<void> => {
      const [{ own: repo }, progress] = [await codebase.find(), session.progress.get(begun.repo.id)];
      const pending = options?.fully && repo?.index?.cardsPending;
      const cards = pending ? `${counted(pending, 'file card')} to go` : '';
      const line =
        repo?.lastBuild?.status === 'running' && progress ? progressLine(progress) : (repo && modelLine(repo)) || cards;
      if (line && line !== last) console.error(line);
      last = line;
    };
    // Errors are ignored here, since `catchUp` reports its own.
    const timer = setInterval(() => sayProgress().catch(() => {}), process.stderr.isTTY ? 1000 : 5000);
    return codebase.catchUp(begun, options).finally(() => clearInterval(timer));
  };
}

/** Builds or updates the sources' indexes, and then runs `question` on them. */
export function askAbout<T>(
  source: string | readonly Target[],
  question: (asked: QueryContext) => Promise<T>,
  { asksEarly, ...options }: CatchUpOptions & Pick<AskOptions, 'asksEarly'> = {},
): Promise<Answered<T>> {
  const targets = typeof source === 'string' ? [targetOf(source)] : source;
  const session = openSession(targets);
  return session.ask(targets, { asksEarly, catchUp: catchUpWithProgress(session, options) }, question);
}
