/** Connects to the process that owns the cache, starts one if needed, and retries if the connection is lost. */
import { existsSync } from 'node:fs';
import { proxiesFromEnvironment } from '../adapters/node/git-network';
import { memoiseAsync, sleep } from '../core/async';
import { TidemarkError } from '../core/errors';
import type { EngineEvent } from '../engine/api';
import type { Environment } from '../engine/ports';
import { type Channel, type Connection, ConnectionLost, connectOver } from '../service/wire';
import { patternEnvironment } from './command-protocol';
import { cacheFolder, RELEASE } from './installation';
import type { Owner } from './owner';
import { CALL_NAMES, certificateSettings, type Hello } from './protocol';
import { findOwner, type OwnerConnection, runFolder } from './socket';

const MOST_CRASHES = 8;
const MOST_TRIES = 100;
const MOST_JITTER_MS = 60;
/** An owner that is merging a large index can be unresponsive for some seconds. */
const TIMEOUT_MS = { warning: 4000, greeting: 40_000, stop: 4000 };

/** For a command that the daemon runs for a client. */
export interface InDaemon {
  connect(): Channel;
  environment: Environment;
}

interface Options {
  /** The client will ask about a URL, so it needs its own engine for its token and proxies. */
  isGuest?: boolean;
  /** The client may contact a git host or a provider, so the daemon must have the same certificate settings. */
  usesNetwork?: boolean;
  /** Makes this process the owner, in place of starting a daemon. */
  claim?(cache: string): Promise<Owner | undefined>;
  onEvent?(event: EngineEvent): void;
  inDaemon?: InDaemon;
}

async function endsWithin(ms: number, work: Promise<unknown>): Promise<boolean> {
  const waited = new AbortController();
  const ended = work.then(() => true);
  return Promise.race([ended, sleep(ms, waited.signal).then(() => false)]).finally(() => waited.abort());
}

export class DaemonClient {
  readonly #options: Options;
  readonly #cache = cacheFolder();
  #connect = memoiseAsync(() => this.#open());
  #connection: Connection | undefined;
  /** With `claim`, this process owns the cache unless another does. */
  #owner: Owner | undefined;
  #hasSentHello = false;

  constructor(options: Options = {}) {
    this.#options = options;
  }

  /** `work` must be safe to retry, since it runs again if the connection is lost. */
  async use<T>(work: (service: Connection) => Promise<T>): Promise<T> {
    for (let [tries, crashes] = [1, 0]; ; tries++) {
      const connect = this.#connect;
      try {
        return await work(await connect());
      } catch (error) {
        if (!(error instanceof ConnectionLost)) throw error;
        if ((!error.isPlanned && ++crashes === MOST_CRASHES) || tries === MOST_TRIES)
          throw new TidemarkError(
            'interrupted',
            `${error.message} This keeps happening: see ${this.#cache}/daemon.log.`,
          );
        if (this.#connect === connect) this.#connect = memoiseAsync(() => this.#open());
      }
    }
  }

  async close(): Promise<void> {
    await this.#connection?.close();
    await this.#owner?.finishWork();
    this.#owner?.leave('the command that held it has ended');
  }

  get ownsCache(): boolean {
    return this.#owner !== undefined;
  }

  async #reach(): Promise<Pick<OwnerConnection, 'channel' | 'processId'>> {
    let reached = await findOwner(runFolder(this.#cache));
    for (let tries = 0; !reached; tries++) {
      if (tries === MOST_CRASHES) throw new ConnectionLost(undefined);
      // Daemons that start at the same time can all exit, so each retry waits for a random time.
      if (tries > 0) await sleep(MOST_JITTER_MS * Math.random());
      reached = await findOwner(runFolder(this.#cache));
      if (!reached) await this.#startOwner();
      reached ??= await findOwner(runFolder(this.#cache));
    }
    return reached;
  }

  async #open(): Promise<Connection> {
    const { isGuest, usesNetwork, onEvent, inDaemon } = this.#options;
    const reached = inDaemon ? { channel: inDaemon.connect(), processId: process.pid } : await this.#reach();
    const connection = connectOver(reached.channel);
    this.#connection = connection;
    if (onEvent) connection.listen(onEvent);
    const hello: Hello = {
      release: RELEASE,
      calls: CALL_NAMES,
      environment: inDaemon?.environment ?? patternEnvironment(),
      guest: isGuest ? proxiesFromEnvironment() : undefined,
      // These are sent only once, so that two clients cannot keep restarting each other's daemons.
      certificates: usesNetwork && !this.#hasSentHello ? certificateSettings() : undefined,
    };
    this.#hasSentHello = true;
    const greeting = connection.call('hello', [hello]);
    if (await endsWithin(TIMEOUT_MS.warning, greeting)) return connection;
    console.error(`Waiting for Tidemark’s daemon, process ${reached.processId}.`);
    if (await endsWithin(TIMEOUT_MS.greeting, greeting)) return connection;
    await connection.close();
    throw new TidemarkError('timeout', `The daemon, process ${reached.processId}, does not answer. Run: tidemark stop`);
  }

  async #startOwner(): Promise<void> {
    const { claim } = this.#options;
    if (claim) this.#owner = await claim(this.#cache);
    else await (await import('./launch')).launchDaemon(this.#cache);
  }
}

/** Returns undefined if no daemon was running. A daemon that does not answer still loses the cache. */
export async function stopDaemon(): Promise<{ processId: number; hasAnswered: boolean } | undefined> {
  const reached = existsSync(cacheFolder()) ? await findOwner(runFolder(cacheFolder())) : undefined;
  if (!reached) return undefined;
  const connection = connectOver(reached.channel);
  const hasAnswered = await endsWithin(
    TIMEOUT_MS.stop,
    connection.call('stop', []).catch(() => {}),
  );
  reached.disown();
  return { processId: reached.processId, hasAnswered };
}
