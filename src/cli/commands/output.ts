/** What every command shares: results on standard output, and progress and notices on standard error. */
import { counted, printable } from '../../core/wording';
import type { Repo } from '../../engine/api';
import type { Begun, CatchingUp, Codebase } from '../codebase';
import { type Answered, type Asked, type Asking, Session } from '../session';
import { type Target, targetOf } from '../target';
import { freshnessLine, modelLine, progressLine } from '../text/format';

export interface Printing {
  json?: boolean;
}

/** JSON leaves these control characters as they are. */
const asJson = (data: unknown): string =>
  JSON.stringify(data, null, 2).replace(/[\x7f-\x9f]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);

export function print({ json }: Printing, data: unknown, text: () => string): void {
  const printed = json ? asJson(data) : text();
  if (printed) process.stdout.write(`${printed}\n`);
}

export function say(notices: readonly string[]): void {
  // Without the console, which takes some milliseconds to set up.
  for (const notice of notices) process.stderr.write(`${printable(notice)}\n`);
}

/** For an answer whose own notices do not tell of it. Returns whether the index is known to differ from its source. */
export function sayIfStale(repo: Repo): boolean {
  if (repo.freshness.isStale !== false) say([freshnessLine(repo), repo.updateError?.message ?? []].flat());
  return repo.freshness.isStale === true;
}

const sessions: Session[] = [];

export function openSession(targets: readonly Target[] = []): Session {
  return sessions[sessions.push(new Session(targets)) - 1];
}

export async function closeSessions(): Promise<void> {
  for (const { client } of sessions) await client.close();
}

export function catchUpAloud(
  session: Session,
  options?: CatchingUp,
): (codebase: Codebase, begun: Begun) => Promise<Repo> {
  return (codebase, begun) => {
    let last = '';
    const sayProgress = async (): Promise<void> => {
      const [{ own: repo }, progress] = [await codebase.find(), session.progress.get(begun.repo.id)];
      const cards = repo?.index?.cardsPending ? `${counted(repo.index.cardsPending, 'file card')} to go` : '';
      const line =
        repo?.lastBuild?.status === 'running' && progress ? progressLine(progress) : (repo && modelLine(repo)) || cards;
      if (line && line !== last) console.error(line);
      last = line;
    };
    // A failure is for the work itself to report.
    const timer = setInterval(() => sayProgress().catch(() => {}), process.stderr.isTTY ? 1000 : 5000);
    return codebase.catchUp(begun, options).finally(() => clearInterval(timer));
  };
}

/** Asks once the sources' indexes are built or brought up to date. */
export function askAbout<T>(
  source: string | readonly Target[],
  question: (asked: Asked) => Promise<T>,
  { asksEarly, ...options }: CatchingUp & Pick<Asking, 'asksEarly'> = {},
): Promise<Answered<T>> {
  const targets = typeof source === 'string' ? [targetOf(source)] : source;
  const session = openSession(targets);
  return session.ask(targets, { asksEarly, catchUp: catchUpAloud(session, options) }, question);
}
