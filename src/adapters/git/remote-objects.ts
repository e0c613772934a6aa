/** Downloads a remote's history on demand: first commits and trees, with a filter, and then individual blobs. */
import { inGroupsOf } from '../../core/collections';
import { hasCode, TidemarkError, toFailure } from '../../core/errors';
import { isCommitId, mayBeCommitId } from '../../core/source/remote-address';
import { byteSize, shortCommit } from '../../core/wording';
import type { HistoryCut } from '../../engine/api';
import type { HistoryJob, Resolved } from '../../engine/history/port';
import type { Readers } from '../readers/readers';
import type { GitConnection } from './connection';
import { fetchPack, type PackRequest, type PackSink } from './fetch-pack';
import { findRef, type RefLookup } from './find-ref';
import type { ObjectSource } from './git-history';
import type { HistoryPacks, HistoryState } from './history-packs';
import { indexingFor } from './index-pack';
import type { ObjectReader } from './object-reader';
import { incompleteReply } from './refusals';
import { refNames, resolveRef } from './remote-refs';

/** `git fetch --unshallow` sends this depth. */
const FULL_DEPTH = 2 ** 31 - 1;
const DEPTHS = { filtered: [256, 16_384, FULL_DEPTH], withFiles: [32, 256, 2048, 16_384, FULL_DEPTH] };
/** The limits for one download. `confirmed` applies once the user has agreed to a large download. */
const MOST_BYTES = { filtered: 96 * 2 ** 20, withFiles: 32 * 2 ** 20, confirmed: 256 * 2 ** 20 };
const BLOBS_PER_REQUEST = 5000;
const TIPS_KEPT = 16;

const isHostUnavailable = (error: unknown): boolean =>
  hasCode(
    error,
    'offline',
    'unreachable',
    'timeout',
    'proxy-needed',
    'relay-not-trusted',
    'auth-required',
    'host-error',
    'repo-not-found',
  );

export class RemoteObjects implements ObjectSource {
  readonly prefix = '';
  shallowCause: Omit<HistoryCut, 'commit'>;
  readonly #packs: HistoryPacks;
  readonly #connection: GitConnection;
  readonly #lookup: RefLookup;
  readonly #job: HistoryJob;
  readonly #readers: Readers;

  static async open(
    packs: HistoryPacks,
    connection: GitConnection,
    lookup: RefLookup,
    job: HistoryJob,
    readers: Readers,
  ): Promise<RemoteObjects> {
    await packs.refresh();
    if (packs.isDamaged) await job.exclusively(() => packs.clear());
    return new RemoteObjects(packs, connection, lookup, job, readers);
  }

  private constructor(
    packs: HistoryPacks,
    connection: GitConnection,
    lookup: RefLookup,
    job: HistoryJob,
    readers: Readers,
  ) {
    this.#packs = packs;
    this.#connection = connection;
    this.#lookup = lookup;
    this.#job = job;
    this.#readers = readers;
    this.shallowCause = { reason: `${connection.host} gives out nothing older`, canDeepen: false };
  }

  get reader(): ObjectReader {
    return this.#packs.reader;
  }

  get shallow(): ReadonlySet<string> {
    return this.#packs.shallow;
  }

  async kept(): ReturnType<Required<ObjectSource>['kept']> {
    const { tips } = this.#packs.state;
    return tips.length > 0 ? { tips, has: (id) => this.#packs.has(id) } : undefined;
  }

  async *deepening(tips: readonly string[]): AsyncGenerator<void> {
    const lacking = async (): Promise<string[]> => {
      const here = await Promise.all(tips.map((id) => this.#packs.has(id)));
      return tips.filter((_, i) => !here[i]);
    };
    if ((await lacking()).length > 0) await this.#fetchTips(lacking);
    yield;
    try {
      for (let depth = 0; depth < FULL_DEPTH; ) {
        const { filter, maxBytes, depths } = await this.#strategy();
        const known = (await frontierOf(tips, this.reader, (id) => this.#packs.has(id))).depth;
        if (known === Number.POSITIVE_INFINITY) return yield;
        if ((this.#packs.state.tooLargeFor ?? 0) >= maxBytes) return this.#stopForSize(filter, maxBytes);
        const before = this.#packs.state.packs.length;
        depth = depths.find((next) => next > Math.max(depth, known)) ?? FULL_DEPTH;
        await this.#withLock(async () => {
          // Another tab may have deepened the history while this one waited for the lock.
          if (this.#packs.state.packs.length > before) depth = 0;
          else await this.#fetchCommits(tips, depth).catch((error: unknown) => this.#noteIfTooLarge(error, maxBytes));
        });
        if ((this.#packs.state.tooLargeFor ?? 0) >= maxBytes) return this.#stopForSize(filter, maxBytes);
        if (this.#packs.state.packs.length === before) return;
        yield;
      }
    } catch (error) {
      if (!isHostUnavailable(error)) throw error;
      this.shallowCause = { reason: `the rest could not be downloaded (${toFailure(error).message})`, canDeepen: true };
    }
  }

  async fetchBlobs(ids: readonly string[]): Promise<void> {
    const lacking = async (): Promise<string[]> => {
      const absent: string[] = [];
      for (const id of new Set(ids)) if (!(await this.#packs.has(id))) absent.push(id);
      return absent;
    };
    if ((await lacking()).length === 0) return;
    await this.#withLock(async () => {
      for (const wants of inGroupsOf(BLOBS_PER_REQUEST, await lacking())) {
        try {
          await this.#download({ wants, have: [], maxBytes: MOST_BYTES.confirmed }, async () => ({}));
        } catch (error) {
          if (!hasCode(error, 'ref-not-found')) throw error;
          if ((await this.#connection.handshake()).version === 2)
            throw new TidemarkError(
              'history-unavailable',
              `${this.#connection.host} no longer gives out the files of that commit.`,
            );
          await this.#packs.clear({ refusesFilters: true });
          throw new TidemarkError(
            'storage-damaged',
            `${this.#connection.host} does not serve individual files. Try again.`,
          );
        }
      }
    });
  }

  refNames(): Promise<string[]> {
    return refNames(this.#connection, this.#job.signal);
  }

  async resolve(name: string): Promise<Resolved> {
    const held = mayBeCommitId(name) ? await this.#packs.idsStarting(name.toLowerCase()) : [];
    const id = (await this.reader.onlyCommit(name, held)) ?? (isCommitId(name) ? name : undefined);
    if (id) return { ref: id, commit: id };
    try {
      const { ref } = await findRef(this.#lookup, { refAndFolder: [] }, name);
      const { oid, peeled: commit = oid } = await resolveRef(this.#connection, ref, this.#job.signal);
      const { refs, defaultRef } = this.#packs.state;
      const hasChanged = refs[ref] !== commit || (name === 'HEAD' && defaultRef !== ref);
      if (hasChanged && !isCommitId(ref))
        await this.#withLock(() =>
          this.#packs.update({
            refs: { ...this.#packs.state.refs, [ref]: commit },
            ...(name === 'HEAD' && { defaultRef: ref }),
          }),
        );
      return { ref, commit };
    } catch (error) {
      const { refs, defaultRef = '' } = this.#packs.state;
      const meant = name === 'HEAD' ? [defaultRef] : [`refs/heads/${name}`, `refs/tags/${name}`, name];
      const ref = meant.find((full) => Object.hasOwn(refs, full));
      if (ref && isHostUnavailable(error)) return { ref, commit: refs[ref], staleBecause: toFailure(error).message };
      throw error;
    }
  }

  #withLock(work: () => Promise<void>): Promise<void> {
    return this.#job.exclusively(async () => {
      await this.#packs.refresh();
      await this.#packs.deleteLeftovers();
      await work();
    });
  }

  async #strategy(): Promise<{ filter: string | undefined; maxBytes: number; depths: number[] }> {
    const { features } = await this.#connection.handshake(this.#job.signal);
    const strategy = features.has('filter') && !this.#packs.state.refusesFilters ? 'filtered' : 'withFiles';
    return {
      filter: strategy === 'filtered' ? 'blob:none' : undefined,
      maxBytes: MOST_BYTES[this.#job.allowsLargeDownload ? 'confirmed' : strategy],
      depths: DEPTHS[strategy],
    };
  }

  async #fetchTips(lacking: () => Promise<string[]>): Promise<void> {
    await this.#withLock(async () => {
      const wants = await lacking();
      if (wants.length === 0) return;
      const { filter, maxBytes, depths } = await this.#strategy();
      try {
        if ((this.#packs.oversized.get(wants[0]) ?? 0) < maxBytes) return await this.#fetchCommits(wants, depths[0]);
      } catch (error) {
        if (hasCode(error, 'ref-not-found'))
          throw new TidemarkError(
            'ref-not-found',
            `${this.#connection.host} does not give out the commit ${shortCommit(wants[0])}. It may have gone in a force-push. If the index is at that commit, update it.`,
          );
        if (!hasCode(error, 'too-large')) throw error;
        this.#packs.oversized.set(wants[0], maxBytes);
      }
      this.#stopForSize(filter, maxBytes);
      const { reason, canDeepen } = this.shallowCause;
      throw new TidemarkError('too-large', `The history was not downloaded, because ${reason}.`, {
        limit: canDeepen ? 'history' : 'download',
      });
    });
  }

  async #noteIfTooLarge(error: unknown, maxBytes: number): Promise<void> {
    if (!hasCode(error, 'too-large')) throw error;
    await this.#packs.update({ tooLargeFor: maxBytes });
  }

  #stopForSize(filter: string | undefined, maxBytes: number): void {
    const cause = filter ? '' : `${this.#connection.host} has no partial clone, and `;
    const canDeepen = Math.max(maxBytes, this.#packs.state.tooLargeFor ?? 0) < MOST_BYTES.confirmed;
    this.shallowCause = { reason: `${cause}more of it is a download of over ${byteSize(maxBytes)}`, canDeepen };
  }

  async #fetchCommits(wants: readonly string[], depth: number, isThin = true): Promise<void> {
    const { filter, maxBytes } = await this.#strategy();
    const { tips, shallow, isFiltered } = this.#packs.state;
    // A host assumes that haves come with their blobs, so an unfiltered fetch must not name filtered commits.
    const sendsHaves = isThin && tips.length > 0 && (filter !== undefined || !isFiltered);
    let reached = depth;
    try {
      const request = {
        wants,
        depth,
        filter,
        maxBytes,
        have: sendsHaves ? tips : [],
        shallow: sendsHaves ? shallow : [],
      };
      await this.#download(request, async (has, reader) => {
        const frontier = await frontierOf(wants, reader, has);
        reached = frontier.depth;
        const ends = [...shallow, ...frontier.ends];
        const isOpen = async (id: string): Promise<boolean> =>
          (await Promise.all((await reader.commit(id)).parents.map(has))).includes(false);
        const open = await Promise.all(ends.map(isOpen));
        return {
          tips: [...tips.filter((id) => !wants.includes(id)), ...wants].slice(-TIPS_KEPT),
          shallow: [...new Set(ends.filter((_, i) => open[i]))],
          isFiltered: isFiltered || filter !== undefined,
        };
      });
    } catch (error) {
      // A host can advertise filters and still refuse this kind.
      if (filter && hasCode(error, 'host-error') && /filter/i.test(toFailure(error).message)) {
        await this.#packs.update({ refusesFilters: true });
        return this.#fetchCommits(wants, Math.min(depth, DEPTHS.withFiles[0]));
      }
      if (!sendsHaves || !hasCode(error, 'bad-pack')) throw error;
      reached = 0;
    }
    // JGit omits some commits when it deepens across merges, so the fetch is retried without haves.
    if (sendsHaves && reached < depth) await this.#fetchCommits(wants, depth, false);
  }

  async #download(
    request: Omit<PackRequest, 'signal'>,
    describe: (has: (id: string) => Promise<boolean>, reader: ObjectReader) => Promise<Partial<HistoryState>>,
  ): Promise<void> {
    const { signal, report } = this.#job;
    report({ phase: 'connecting', done: 0 });
    const onBytes = (done: number): void => report({ phase: 'downloading', done });
    const download = async (sink: PackSink): Promise<boolean> => {
      if (await fetchPack(this.#connection, { ...request, mayBeUnreachable: true, signal, onBytes }, sink)) return true;
      // A host that is shallow itself has nothing to send when it is asked to go deeper.
      if (await this.#packs.has(request.wants[0])) return false;
      throw incompleteReply(this.#connection.host);
    };
    await this.#packs.add(download, indexingFor(this.#job, this.#readers), describe);
  }
}

/** Returns how many generations from `tips` are stored without a gap, and the commits that lack a parent. */
async function frontierOf(
  tips: readonly string[],
  reader: ObjectReader,
  has: (id: string) => Promise<boolean>,
): Promise<{ depth: number; ends: string[] }> {
  const depths = new Map(tips.map((id) => [id, 1]));
  const frontier = { depth: Number.POSITIVE_INFINITY, ends: [] as string[] };
  for (const [id, depth] of depths) {
    for (const parent of (await reader.commit(id)).parents) {
      if (depths.has(parent)) continue;
      if (await has(parent)) depths.set(parent, depth + 1);
      else Object.assign(frontier, { depth: Math.min(frontier.depth, depth), ends: [...frontier.ends, id] });
    }
  }
  return frontier;
}
