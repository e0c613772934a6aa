/** The lifecycle of the process that owns the cache: it accepts clients, and decides when to shut down. */

import { TidemarkError } from '../core/errors';
import type { Environment } from '../engine/ports';
import type { Service } from '../service/api';
import { isInternal } from '../service/events';
import { type Answering, answerCalls, type Channel } from '../service/wire';
import { broadcastBus } from '../threads/bus';
import { channelPair, onFirstMessage } from './channels';
import { type CommandReply, type CommandRequest, isCommandRequest } from './command-protocol';
import type { Host } from './host';
import { installedAt, isNewer, RELEASE } from './installation';
import type { PageServer } from './page-server';
import { CALL_NAMES, certificateSettings, type Hello, type OwnerCalls } from './protocol';
import { type Claim, claim, runFolder } from './socket';

const IDLE_SECONDS = 30 * 60;
const POLL_INTERVAL_MS = 500;
const NOTICE_AFTER_MS = 500;
const CACHE_GONE = 'its cache was deleted';

/** Gives undefined for a command that the client must run itself. */
export type CommandRunner = (
  request: CommandRequest,
  client: { connect(): Channel; notice(text: string): void; signal: AbortSignal },
) => Promise<CommandReply | undefined>;

export class Owner {
  /** Resolves when the owner has shut down. */
  readonly left: Promise<void>;
  readonly #cache: string;
  readonly #isDaemon: boolean;
  readonly #channel = new BroadcastChannel(`tidemark ${Math.random()}`);
  readonly #bus = broadcastBus(this.#channel);
  readonly #clients = new Set<Answering>();
  readonly #timer = setInterval(() => this.#poll(), POLL_INTERVAL_MS);
  #claim: Claim | undefined;
  #onLeft = (): void => {};
  #starting: Promise<Host> | undefined;
  #host: Host | undefined;
  #pageServer: Promise<PageServer> | undefined;
  /** The number of running calls plus open pages. */
  #activities = 0;
  #lastActive = Date.now();

  /** Returns undefined if another process owns the cache. Only a daemon has `run`: other owners run inside a command. */
  static async claim(cache: string, run?: CommandRunner): Promise<Owner | undefined> {
    const owner = new Owner(cache, run !== undefined);
    const route = (first: Uint8Array, channel: Channel): void =>
      isCommandRequest(first) ? void owner.#runCommand(first, channel, run) : owner.#accept(channel);
    try {
      owner.#claim = await claim(runFolder(cache), (channel) => onFirstMessage(channel, route));
    } finally {
      if (!owner.#claim) owner.leave('');
    }
    return owner.#claim && owner;
  }

  private constructor(cache: string, isDaemon: boolean) {
    this.#cache = cache;
    this.#isDaemon = isDaemon;
    this.left = new Promise((resolve) => {
      this.#onLeft = resolve;
    });
    this.#bus.listen((event) => {
      // A build goes on after the command that began it has had its answer.
      if (event.type === 'progress') this.#addActivities(0);
      if (!isInternal(event)) for (const client of this.#clients) client.emit(event);
    });
  }

  /** Waits for a build that has answered early, and for the merging and garbage collection that follow a build. */
  async finishWork(): Promise<void> {
    const upkeep = this.#claim && this.#host?.engine.upkeep;
    if (!upkeep) return;
    const notice = setTimeout(() => console.error('Finishing the index. Ctrl+C keeps what is done.'), NOTICE_AFTER_MS);
    await upkeep.builds.allEnded();
    clearTimeout(notice);
    await upkeep.background.compactionIdle();
  }

  /** Clients are told "Tidemark’s daemon has stopped, as <why>." Interrupted builds resume from their drafts. */
  leave(why: string): void {
    clearInterval(this.#timer);
    this.#host?.close();
    this.#claim?.release();
    this.#claim = undefined;
    void this.#pageServer?.then((server) => server.close());
    for (const client of this.#clients) client.leave(why);
    this.#onLeft();
  }

  readonly #isOwner = (): boolean => (this.#claim?.holds() ?? false) && this.#host?.isInPlace !== false;

  #poll(): void {
    if (!this.#claim) return;
    if (!this.#isOwner()) return this.leave(CACHE_GONE);
    if (!this.#isDaemon) return;
    const idleMs = 1000 * (Number(process.env.TIDEMARK_IDLE_SECONDS) || IDLE_SECONDS);
    // The daemon imports code lazily, so after a reinstall it would load chunks of another version.
    if (installedAt() !== RELEASE.at(-1)) this.leave('Tidemark was installed again');
    else if (this.#activities === 0 && Date.now() - this.#lastActive > idleMs) this.leave('it was idle');
  }

  #start(): Promise<Host> {
    this.#starting ??= import('./host').then(async ({ Host }) => {
      const { name } = this.#channel;
      const host = new Host({
        cache: this.#cache,
        bus: this.#bus,
        busName: name,
        isOwner: this.#isOwner,
        isDaemon: this.#isDaemon,
      });
      this.#host = host;
      await host.open();
      return host;
    });
    return this.#starting;
  }

  #addActivities(change: number): void {
    this.#activities += change;
    this.#lastActive = Date.now();
  }

  async #runCommand(message: Uint8Array, channel: Channel, run: CommandRunner | undefined): Promise<void> {
    const left = new AbortController();
    channel.receive(
      () => {},
      () => left.abort(),
    );
    const reply = (sent: CommandReply): void => channel.send(Buffer.from(JSON.stringify(sent)));
    const connect = (): Channel => {
      if (!this.#claim) throw new TidemarkError('interrupted', 'The daemon has stopped.');
      const [near, far] = channelPair();
      this.#accept(far);
      return near;
    };
    try {
      const request: CommandRequest = JSON.parse(String(message));
      if (!run || String(request.release) !== String(RELEASE)) return;
      reply({});
      const result = await run(request, { connect, notice: (notice) => reply({ notice }), signal: left.signal });
      if (result) reply(result);
    } finally {
      channel.close();
    }
  }

  /** A page uses the environment of the command that opened it. A command sends its own in `hello`. */
  #accept(channel: Channel, pageEnvironment?: Environment): void {
    const isPage = pageEnvironment !== undefined;
    let service: Promise<Pick<Service, 'call' | 'close'>> | undefined =
      pageEnvironment && this.#start().then((host) => host.serviceForPage(pageEnvironment));
    let environment: Environment = {};
    const own: OwnerCalls = {
      hello: async (hello) => {
        if (this.#exitsFor(hello)) return;
        if (hello.calls !== CALL_NAMES)
          throw new TidemarkError(
            'storage-unavailable',
            'A newer Tidemark is using the cache. Upgrade or restart this one.',
          );
        environment = hello.environment;
        service = this.#start().then((host) => host.serviceForCommand(environment, hello.guest));
        // The client's first call reports a failure to start.
        service.catch(() => {});
      },
      stop: async () => this.leave('tidemark stop was run'),
      servePage: async (proxies, view) => {
        (await this.#start()).proxies = proxies;
        this.#pageServer ??= import('./page-server').then(({ servePage }) =>
          servePage((page, opener) => this.#accept(page, opener)),
        );
        return (await this.#pageServer).addressOf(view, environment);
      },
    };
    const dispatch = async (name: string, args: unknown[]): Promise<unknown> => {
      if (!isPage && Object.hasOwn(own, name)) return Reflect.apply(own[name as keyof OwnerCalls], own, args);
      if (!service) throw new TidemarkError('bad-argument', 'A client’s first call must be “hello”.');
      return (await service).call(name, args);
    };
    const call = async (name: string, args: unknown[]): Promise<unknown> => {
      this.#addActivities(1);
      try {
        return await dispatch(name, args);
      } finally {
        this.#addActivities(-1);
        // Shutting down before the reply is sent makes the client retry with the next owner.
        if (this.#claim && !this.#isOwner()) this.leave(CACHE_GONE);
      }
    };
    this.#addActivities(Number(isPage));
    const client = answerCalls(channel, call, () => {
      this.#clients.delete(client);
      this.#addActivities(-Number(isPage));
      void service?.then(
        (opened) => opened.close(),
        // The cause may be temporary, so the next command gets to start a new daemon.
        () => this.leave('it could not start'),
      );
    });
    this.#clients.add(client);
  }

  #exitsFor({ release, certificates }: Hello): boolean {
    // A daemon that checks no certificates must not be given the token or key of a client that does.
    const mustAgree =
      process.env.NODE_TLS_REJECT_UNAUTHORIZED === '0' ? certificates !== undefined : Boolean(certificates);
    if (isNewer(release)) this.leave('a newer version has arrived');
    else if (mustAgree && certificates !== certificateSettings()) this.leave('a client trusts other certificates');
    return !this.#claim;
  }
}
