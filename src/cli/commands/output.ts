/** What every command shares: results on standard output, and progress and notices on standard error. */
import type { Failure } from '../../core/errors';
import { counted, printable } from '../../core/wording';
import type { Repo } from '../../engine/api';
import type { CatchUpOptions, Codebase, OpenedRepo } from '../codebase';
import { type Answered, type AskOptions, type QueryContext, Session } from '../session';
import { type Target, targetOf } from '../target';
import { wantsColour } from '../terminal';
import { adviceOn, freshnessLine, modelLine, progressLine } from '../text/format';
import { setColour } from '../text/paint';

export interface PrintOptions {
  json?: boolean;
}

/** Also escapes DEL and the C1 controls, which `JSON.stringify` leaves for a terminal to interpret. */
const asJson = (data: unknown): string =>
  JSON.stringify(data, null, 2).replace(/[\x7f-\x9f]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);

export const DURING_BUILD: CatchUpOptions = { early: {} };

/** Where a command's text goes, and how it reaches the service. */
interface ShellPorts {
  write(text: string): unknown;
  /** Writes to standard error. */
  notice(text: string): unknown;
  hasColour: boolean;
  showsProgress: boolean;
  openSession(targets: readonly Target[]): Session;
}

/** One run of a command: in its own process, or in the daemon. */
export class Shell {
  readonly #ports: ShellPorts;
  readonly #sessions: Session[] = [];

  constructor(ports: ShellPorts) {
    this.#ports = ports;
  }

  /** The daemon formats for many clients, so the colour is set for each text. */
  format(text: () => string): string {
    setColour(this.#ports.hasColour);
    return text();
  }

  print({ json }: PrintOptions, data: unknown, text: () => string): void {
    const printed = json ? asJson(data) : this.format(text);
    if (printed) this.#ports.write(`${printed}\n`);
  }

  say(notices: readonly string[]): void {
    for (const notice of notices) this.#ports.notice(`${printable(notice)}\n`);
  }

  sayFailure(failure: Failure): void {
    this.#ports.notice(`tidemark: ${printable(failure.message)}${adviceOn(failure)}\n`);
  }

  /** Prints the freshness unless the index is known to be current. Returns whether it is known to be stale. */
  warnIfStale(repo: Repo): boolean {
    if (repo.freshness.verdict !== 'current') this.say([freshnessLine(repo), repo.updateError?.message ?? []].flat());
    return repo.freshness.verdict === 'stale';
  }

  openSession(targets: readonly Target[] = []): Session {
    return this.#sessions[this.#sessions.push(this.#ports.openSession(targets)) - 1];
  }

  async close(): Promise<void> {
    for (const { client } of this.#sessions) await client.close();
  }

  catchUpWithProgress(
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
          repo?.lastBuild?.status === 'running' && progress
            ? progressLine(progress)
            : (repo && modelLine(repo)) || cards;
        if (line && line !== last) this.#ports.notice(`${line}\n`);
        last = line;
      };
      // Errors are ignored here, since `catchUp` reports its own.
      const timer = setInterval(() => sayProgress().catch(() => {}), this.#ports.showsProgress ? 1000 : 5000);
      return codebase.catchUp(begun, options).finally(() => clearInterval(timer));
    };
  }

  /** Builds or updates the sources' indexes, and then runs `question` on them. */
  askAbout<T>(
    source: string | readonly Target[],
    question: (asked: QueryContext) => Promise<T>,
    { asksEarly, ...options }: CatchUpOptions & Pick<AskOptions, 'asksEarly'> = {},
  ): Promise<Answered<T>> {
    const targets = typeof source === 'string' ? [targetOf(source)] : source;
    const session = this.openSession(targets);
    return session.ask(targets, { asksEarly, catchUp: this.catchUpWithProgress(session, options) }, question);
  }
}

/** This process's own. It avoids `console`, which takes some milliseconds to initialise. */
export const shell = new Shell({
  write: (text) => process.stdout.write(text),
  notice: (text) => process.stderr.write(text),
  hasColour: wantsColour(),
  showsProgress: process.stderr.isTTY === true,
  openSession: (targets) => new Session(targets),
});
