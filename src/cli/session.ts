/** Connects a command or an MCP server to the daemon. It updates indexes, runs queries and repairs damage. */
import { hasCode } from '../core/errors';
import { printable } from '../core/wording';
import { DaemonClient, type InDaemon } from '../daemon/client';
import { cacheFolder, isDaemonOff } from '../daemon/installation';
import type { EngineEvent, Progress, Repo } from '../engine/api';
import type { Calls } from '../service/api';
import { Codebase, type OpenedRepo } from './codebase';
import type { Target } from './target';

const MOST_ATTEMPTS = 3;

/** The context that a query runs in. `repo` and `target` are the first of the requested ones. */
export interface QueryContext {
  service: Calls;
  repo: Repo;
  repos: Repo[];
  target: Target;
  /** No repo was named, so a search covers what the service searches by default. */
  isUnscoped?: boolean;
  /** Gives the prefix of a repo's paths when several repos are searched. The default is its folder. */
  placeOf?(repo: Repo): string;
  /** The daemon also aborts a call when this process exits. */
  signal: AbortSignal;
}

/** `repo` and `repos` reflect the state after the update. */
export type Answered<T> = { answer: T } & Pick<QueryContext, 'repo' | 'repos'>;

export interface AskOptions {
  signal?: AbortSignal;
  /** Also runs a cheap query during the scan, and uses that answer if the scan finds no change. */
  asksEarly?: boolean;
  /** Wraps `Codebase.catchUp`, to show progress or to add a timeout. */
  catchUp(codebase: Codebase, begun: OpenedRepo): Promise<Repo>;
}

export class Session {
  readonly client: DaemonClient;
  /** By repo id. */
  readonly progress = new Map<string, Progress>();
  readonly #notice: (text: string) => unknown;
  readonly #said = new Set<string>();
  #isDamaged = false;

  constructor(
    targets: readonly Target[] = [],
    notice = (text: string): unknown => process.stderr.write(text),
    inDaemon?: InDaemon,
  ) {
    this.#notice = notice;
    const isGuest = targets.some(({ kind }) => kind === 'remote');
    const usesNetwork = isGuest || Boolean(process.env.EMBEDDING_PROVIDER);
    const claim = isDaemonOff()
      ? async (cache: string) => (await import('../daemon/owner')).Owner.claim(cache)
      : undefined;
    this.client = new DaemonClient({ isGuest, usesNetwork, claim, inDaemon, onEvent: (event) => this.#onEvent(event) });
  }

  /** `work` must print nothing, since it is retried if the connection to the daemon is lost. */
  withCodebase<T>(target: Target, work: (codebase: Codebase) => Promise<T>): Promise<T> {
    return this.client.use((service) => work(new Codebase(service, target)));
  }

  ask<T>(
    targets: readonly Target[],
    asking: AskOptions,
    question: (asked: QueryContext) => Promise<T>,
  ): Promise<Answered<T>> {
    const { catchUp, asksEarly, signal = new AbortController().signal } = asking;
    return this.client.use(async (service) => {
      const codebases = targets.map((target) => new Codebase(service, target));
      const answerFor = (repos: Repo[]): Promise<T> =>
        question({ service, repos, repo: repos[0], target: targets[0], signal });
      for (let attempt = 1; ; attempt++) {
        const begun = await Promise.all(codebases.map((codebase) => codebase.begin()));
        const before = begun.map(({ repo }) => repo);
        const early = asksEarly && before.every(mayAnswerEarly) ? answerFor(before) : undefined;
        early?.catch(() => {});
        const repos = await Promise.all(codebases.map((codebase, i) => catchUp(codebase, begun[i])));
        const isUnchanged = repos.every((repo, i) => stateKey(repo) === stateKey(before[i]));
        try {
          const answer = await (early && isUnchanged ? early : answerFor(repos));
          if (attempt === MOST_ATTEMPTS) return { answer, repos, repo: repos[0] };
          if (await hasBuildEnded(service, repos)) continue;
          if (!this.#isDamaged) return { answer, repos, repo: repos[0] };
        } catch (error) {
          if (!hasCode(error, 'storage-damaged') || attempt === MOST_ATTEMPTS) throw error;
        }
        for (const { id } of repos) await service.verify(id);
        this.#isDamaged = false;
      }
    });
  }

  #onEvent(event: EngineEvent): void {
    if (event.type === 'progress') this.progress.set(event.repoId, event.progress);
    if (event.type === 'migration') this.#sayOnce('Bringing the cached index to this version’s format.');
    if (event.type === 'model' && event.problem) this.#sayOnce(`File cards cannot be made. ${event.problem.message}`);
    if (event.type !== 'damage') return;
    this.#isDamaged = true;
    this.#sayOnce(`The cached index in ${cacheFolder()} is damaged. What is lost is made again.`);
  }

  #sayOnce(message: string): void {
    if (this.#said.size < this.#said.add(message).size) this.#notice(`${printable(message)}\n`);
  }
}

/** An answer from a running build is made again if that build has ended meanwhile, which it may have by failing. */
async function hasBuildEnded(service: Calls, repos: readonly Repo[]): Promise<boolean> {
  const isRunning = ({ lastBuild }: Repo): boolean => lastBuild?.status === 'running';
  const building = repos.filter(isRunning).map(({ id }) => id);
  return building.length > 0 && (await service.repos()).some((repo) => building.includes(repo.id) && !isRunning(repo));
}

/** Only the built-in model answers early: a provider's vectors may lag, and a retry would call it twice. */
function mayAnswerEarly({ freshness, settings }: Repo): boolean {
  return freshness.verdict === 'current' && settings.model.provider === 'built-in';
}

/** Changes whenever an answer about the repo, or a note in it, may. */
function stateKey({ index, freshness, lastBuild }: Repo): string {
  return JSON.stringify([index?.builtAt, freshness.hint, lastBuild?.startedAt, lastBuild?.status]);
}
