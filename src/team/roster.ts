/** Expands the settings into the list of remotes to index, using each organisation's latest list of repos. */
import pMap from 'p-map';
import { groupBy } from '../core/collections';
import { type Failure, toFailure } from '../core/errors';
import { parseRemoteAddress, shortRef } from '../core/source/remote-address';
import { isLoginRefused } from '../core/source/token';
import type { Repo } from '../engine/api';
import { log, report } from './log';
import { listOrganisation, type Member, skipMatcher } from './organisations';
import type { OrgEntry, RepoEntry, TeamSettings } from './settings';

/** After listing an organisation, the roster pauses for this many times as long as the listing took. */
const PAUSE_FACTOR = 10;
const OMITTED_CHECK_CONCURRENCY = 4;
const DAY_MS = 24 * 3_600_000;

export interface Remote extends RepoEntry {
  /** The key is the same for every spelling of the entry. A repo stores it in `addresses`, for offline look-up. */
  key: string;
  identity: string;
  name: string;
  org?: string;
  /** The entry's rank among those with the same URL. A search covers rank 0, unless it names another ref. */
  place: number;
}

interface Listing {
  entry: OrgEntry;
  /** `isOmitted` marks a repo that the last listing lacked, but that its host has not refused to serve. */
  members: (Member & { isOmitted?: boolean })[];
  error?: Failure;
  isListing?: boolean;
  dueAt: number;
  /** No listing starts before this time, so that a burst of webhooks cannot use up the host's rate limit. */
  pausedUntil?: number;
}

function remoteOf(entry: RepoEntry, org?: string): Remote {
  const { url, identity, name, refAndFolder } = parseRemoteAddress(entry.url);
  // The key includes the scheme, so that the token is no longer sent over HTTP once the entry says HTTPS.
  const key = JSON.stringify([new URL(url).protocol, identity, shortRef(entry.ref ?? ''), ...refAndFolder]);
  return { ...entry, identity, name, org, key, place: 0 };
}

/** Returns the keys that can refer to a stored repo: those that it has stored, and those of its URL and ref. */
export function keysOf({ source, root, ref, defaultBranch, settings }: Repo): string[] {
  const refs = source.kind === 'remote' && !root ? [source.ref, ...(ref === defaultBranch ? [undefined] : [])] : [];
  const url = source.kind === 'remote' ? source.url : '';
  return [...(settings.addresses ?? []), ...refs.map((one) => remoteOf({ url, ref: one, exclude: [] }).key)];
}

export class Roster {
  remotes: Remote[] = [];
  checkEveryMs = 0;
  keepRemovedMs = 0;
  readonly #send: typeof fetch;
  readonly #askHost: (member: Member) => Promise<unknown>;
  readonly #onChange: () => void;
  #entries: RepoEntry[] = [];
  #listings = new Map<string, Listing>();
  #tokens = new Map<string, string | undefined>();

  /** `askHost` asks for a repo over git, and rejects with the cause if that fails. */
  constructor(send: typeof fetch, askHost: (member: Member) => Promise<unknown>, onChange: () => void) {
    this.#askHost = askHost;
    this.#send = send;
    this.#onChange = onChange;
  }

  /** Until an organisation has been listed, its members are assumed to be the `stored` repos that came from it. */
  apply({ repos, orgs, checkEverySeconds, keepRemovedDays }: TeamSettings, stored: readonly Repo[]): void {
    const known = ({ org }: OrgEntry): Member[] =>
      this.#listings.get(org)?.members ??
      stored.flatMap(({ source, settings }) =>
        source.kind === 'remote' && settings.addresses?.includes(org) ? { url: source.url, ref: source.ref } : [],
      );
    this.checkEveryMs = 1000 * checkEverySeconds;
    this.#entries = repos;
    this.keepRemovedMs = DAY_MS * keepRemovedDays;
    const listingOf = (entry: OrgEntry): Listing => {
      const isSkipped = skipMatcher(entry);
      return { entry, members: known(entry).filter(({ url }) => !isSkipped(url)), dueAt: 0 };
    };
    this.#listings = new Map(orgs.map((entry) => [entry.org, listingOf(entry)]));
    this.#update();
  }

  /** The error of each organisation whose last listing failed. */
  get problems(): Map<string, Failure> {
    return new Map([...this.#listings].flatMap(([org, { error }]) => (error ? [[org, error]] : [])));
  }

  /** Tokens are looked up on each use, so they are never stored or given to the engine. */
  tokenFor(url: string): string | undefined {
    return this.#tokens.get(parseRemoteAddress(url).identity);
  }

  listSoon(): void {
    for (const listing of this.#listings.values()) listing.dueAt = 0;
  }

  refreshDueListings(): void {
    for (const listing of this.#listings.values())
      if (!listing.isListing && Math.max(listing.dueAt, listing.pausedUntil ?? 0) <= Date.now())
        void this.#list(listing);
  }

  async #list(listing: Listing): Promise<void> {
    const began = Date.now();
    Object.assign(listing, { isListing: true, dueAt: began + this.checkEveryMs });
    let listed: Member[] | undefined;
    try {
      listed = await listOrganisation(listing.entry, this.#send);
      listing.error = undefined;
    } catch (error) {
      const failure = toFailure(error);
      if (failure.message !== listing.error?.message) log(`${listing.entry.org}: ${failure.message}`);
      listing.error = failure;
      // The list is empty, or the organisation is gone.
      if (failure.code === 'repo-not-found') listed = [];
    }
    if (listed) await this.#applyListing(listing, listed).catch(report);
    const pauseMs = Math.min(this.checkEveryMs, PAUSE_FACTOR * (Date.now() - began));
    Object.assign(listing, { isListing: false, pausedUntil: Date.now() + pauseMs });
  }

  /** A list that changes between two pages can omit a repo, so a missing repo stays until its host refuses it. */
  async #applyListing(listing: Listing, listed: readonly Member[]): Promise<void> {
    const identityOf = ({ url }: Member): string => parseRemoteAddress(url).identity;
    const [identities, ids] = [new Set(listed.map(identityOf)), new Set(listed.flatMap(({ id }) => id ?? []))];
    const isRenamed = ({ id }: Member): boolean => id !== undefined && ids.has(id);
    const omitted = listing.members.filter((member) => !identities.has(identityOf(member)) && !isRenamed(member));
    listing.members = [...listed, ...omitted];
    this.#update();
    const ask = async (member: Listing['members'][number]): Promise<void> => {
      const failure = await this.#askHost(member).then(() => undefined, toFailure);
      const lacks = `${parseRemoteAddress(member.url).name}: the list of ${listing.entry.org} lacks it`;
      if (failure && (isLoginRefused(failure) || failure.code === 'empty-repo')) {
        log(`${lacks}. ${failure.message}`);
        listing.members = listing.members.filter((other) => other !== member);
        this.#update();
      } else if (!member.isOmitted) log(`${lacks}, but its host has not refused it. It stays, unless “skip” names it.`);
      member.isOmitted = true;
    };
    await pMap(omitted, ask, { concurrency: OMITTED_CHECK_CONCURRENCY });
  }

  /** A repo's own entry takes precedence over its membership of an organisation. */
  #update(): void {
    const remotes = new Map(this.#entries.map((entry) => remoteOf(entry)).map((remote) => [remote.key, remote]));
    for (const { entry, members } of this.#listings.values()) {
      for (const { url, ref } of members) {
        const remote = remoteOf({ url, ref, exclude: entry.exclude, token: entry.token }, entry.org);
        if (!remotes.has(remote.key) && !remotes.has(remoteOf({ ...remote, ref: undefined }).key))
          remotes.set(remote.key, remote);
      }
    }
    this.remotes = [...remotes.values()];
    // An entry that adds a ref to an organisation's repo does not displace its default branch.
    const inOrder = this.remotes.toSorted((a, b) => Number(!a.org) - Number(!b.org));
    for (const refs of groupBy(inOrder, ({ identity }) => identity).values())
      for (const [place, remote] of refs.entries()) remote.place = place;
    this.#tokens = new Map(
      this.remotes.toReversed().flatMap(({ identity, token }) => (token ? [[identity, token]] : [])),
    );
    this.#onChange();
  }
}
