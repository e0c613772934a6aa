import { hasCode, TidemarkError, toFailure } from '../../core/errors';
import type { Distance } from '../../core/freshness/distance';
import { MAX_FILE_BYTES, tooLarge } from '../../core/inclusion/content';
import type { SkipReason } from '../../core/inclusion/skip-reason';
import { isCommitId, shortRef } from '../../core/source/remote-address';
import type { Head, Job, Source, SourceTree } from '../../engine/ports';
import type { RemoteSpec } from '../../engine/storage/records';
import type { Readers } from '../readers/readers';
import { Clone } from './clone';
import type { CloneFiles } from './clone-files';
import type { GitConnection } from './connection';
import { fetchPack, type PackSink } from './fetch-pack';
import { indexingFor } from './index-pack';
import { commitTree } from './objects';
import { LARGEST_PACK_BYTES } from './pack-index';
import type { Packs } from './packs';
import { incompleteReply } from './refusals';
import { RemoteHistory } from './remote-history';
import { resolveRef } from './remote-refs';

/** Git's `blob:limit` filter omits blobs of this size or more. */
const FILTERED_FROM = MAX_FILE_BYTES + 1;

/** An instance serves one build or one check. */
export class RemoteSource implements Source {
  readonly #spec: RemoteSpec;
  readonly #connection: GitConnection;
  readonly #files: CloneFiles;
  readonly #readers: Readers;
  /** Maps a commit to the id advertised for it, which differs for an annotated tag. Old servers accept only that id. */
  readonly #advertised = new Map<string, string>();

  constructor(spec: RemoteSpec, connection: GitConnection, files: CloneFiles, readers: Readers) {
    this.#spec = spec;
    this.#connection = connection;
    this.#files = files;
    this.#readers = readers;
  }

  async head(signal: AbortSignal): Promise<Head> {
    const { oid, peeled = oid } = await resolveRef(this.#connection, this.#spec.ref, signal);
    this.#advertised.set(peeled, oid);
    const { ref, defaultBranch } = this.#spec;
    return { commit: peeled, ref: shortRef(ref), defaultBranch, via: await this.#connection.via() };
  }

  async hasFetched(commit: string): Promise<boolean> {
    return (await Clone.open(this.#files)).has(commit);
  }

  async withTree<T>(head: Head, job: Job, use: (tree: SourceTree) => Promise<T>): Promise<T> {
    const commit = head.commit as string;
    const clone = await Clone.open(this.#files);
    await clone.deleteLeftovers();
    for (let tries = 1; ; tries++) {
      try {
        const packs = await this.#fetch(clone, commit, job);
        const whyAbsent = async (blob: string): Promise<SkipReason | undefined> =>
          clone.isFiltered && !(await packs.has(blob)) ? tooLarge(FILTERED_FROM) : undefined;
        return await use(await commitTree(packs, commit, whyAbsent));
      } catch (error) {
        if (!hasCode(error, 'bad-pack')) throw error;
        await clone.clear();
        if (tries === 2) throw error;
      }
    }
  }

  async distance(indexed: string, head: string, signal: AbortSignal): Promise<Distance> {
    const history = await RemoteHistory.open(this.#connection, await Clone.open(this.#files), signal);
    return history.distance(indexed, head);
  }

  async #fetch(clone: Clone, commit: string, { signal, report }: Job): Promise<Packs> {
    const stored = clone.has(commit) || clone.bases.length > 0 ? await clone.load() : undefined;
    if (stored && clone.has(commit)) return stored;
    const download = async (isFiltered: boolean, sink: PackSink): Promise<void> => {
      const request = {
        wants: [this.#advertised.get(commit) ?? commit],
        depth: 1,
        have: stored ? clone.bases : [],
        filter: isFiltered ? `blob:limit=${FILTERED_FROM}` : undefined,
        mayBeUnreachable: isCommitId(this.#spec.ref) || !this.#advertised.has(commit),
        maxBytes: LARGEST_PACK_BYTES,
        signal,
        onBytes: (done: number) => report({ phase: 'downloading', done }),
      };
      if (!(await fetchPack(this.#connection, request, sink))) throw incompleteReply(this.#connection.host);
    };
    const indexing = indexingFor({ signal, report }, this.#readers);
    const store = async (isFiltered: boolean): Promise<Packs> => {
      try {
        return await clone.store({ commit, isFiltered }, (sink) => download(isFiltered, sink), stored, indexing);
      } catch (error) {
        // A host can advertise filters and still refuse this kind.
        if (isFiltered && hasCode(error, 'host-error')) return store(false);
        if (!hasCode(error, 'too-large')) throw error;
        // Git always sends all of a commit's files, so choosing a sub-folder would not shrink the download.
        throw new TidemarkError(
          'too-large',
          `${toFailure(error).message} Clone it with git, then open a sub-folder, or the whole folder with exclude patterns.`,
          { limit: 'download', cause: error },
        );
      }
    };
    return store((await this.#connection.handshake(signal)).features.has('filter'));
  }
}
