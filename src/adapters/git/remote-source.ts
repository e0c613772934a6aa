import { hasCode, TidemarkError, toFailure } from '../../core/errors';
import type { Distance } from '../../core/freshness/distance';
import { shortRef } from '../../core/source/remote-address';
import type { Head, Job, Source, SourceTree } from '../../engine/ports';
import type { RemoteSpec } from '../../engine/storage/records';
import { Clone, type CloneFiles } from './clone';
import type { GitConnection } from './connection';
import { fetchPack } from './fetch-pack';
import { commitTree } from './objects';
import type { Packs } from './packs';
import { remoteDistance } from './remote-history';
import { resolveRef } from './remote-refs';

const MAX_DOWNLOAD_BYTES = 512 * 2 ** 20;

/** Lives for one build or check. */
export class RemoteSource implements Source {
  readonly #spec: RemoteSpec;
  readonly #connection: GitConnection;
  readonly #files: CloneFiles;
  /** For an annotated tag, the object that the server advertises; an old server gives out nothing else. */
  readonly #advertised = new Map<string, string>();

  constructor(spec: RemoteSpec, connection: GitConnection, files: CloneFiles) {
    this.#spec = spec;
    this.#connection = connection;
    this.#files = files;
  }

  async head(signal: AbortSignal): Promise<Head> {
    const { oid, peeled = oid } = await resolveRef(this.#connection, this.#spec.ref, signal);
    this.#advertised.set(peeled, oid);
    return { commit: peeled, ref: shortRef(this.#spec.ref), defaultBranch: this.#spec.defaultBranch };
  }

  async hasFetched(commit: string): Promise<boolean> {
    return (await Clone.open(this.#files)).has(commit);
  }

  async withTree<T>(head: Head, job: Job, use: (tree: SourceTree) => Promise<T>): Promise<T> {
    const commit = head.commit as string;
    const clone = await Clone.open(this.#files);
    for (let tries = 1; ; tries++) {
      try {
        return await use(await commitTree(await this.#fetch(clone, commit, job), commit));
      } catch (error) {
        if (!hasCode(error, 'bad-pack')) throw error;
        await clone.clear();
        if (tries === 2) throw error;
      }
    }
  }

  async distance(indexed: string, head: string, signal: AbortSignal): Promise<Distance> {
    const known = (await Clone.open(this.#files)).commits.filter(({ id }) => id === indexed || id === head);
    return remoteDistance(this.#connection, known, [indexed, head], signal);
  }

  async #fetch(clone: Clone, commit: string, { signal, report }: Job): Promise<Packs> {
    const stored = clone.has(commit) || clone.bases.length > 0 ? await clone.load() : undefined;
    if (stored && clone.has(commit)) return stored;
    const pack = await fetchPack(this.#connection, {
      want: this.#advertised.get(commit) ?? commit,
      depth: 1,
      have: stored ? clone.bases : [],
      maxBytes: MAX_DOWNLOAD_BYTES,
      signal,
      onBytes: (done) => report({ phase: 'downloading', done }),
    }).catch((error: unknown) => {
      if (!hasCode(error, 'too-large')) throw error;
      // Git sends a commit's files all together, whatever part of them is wanted.
      throw new TidemarkError(
        'too-large',
        `${toFailure(error).message} Clone it with git, then open a sub-folder, or the whole folder with exclude patterns.`,
      );
    });
    return clone.store(commit, pack, stored, (done, total) => {
      signal.throwIfAborted();
      report({ phase: 'unpacking', done, total });
    });
  }
}
