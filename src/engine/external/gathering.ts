/** Builds a corpus of selected files from many repos, opening only one repo at a time. */
import { groupBy } from '../../core/collections';
import { Corpus, type WantedFile } from '../../core/rank/corpus';
import type { Segment, StoredDoc } from '../../core/segment/reader';
import type { DocKey } from '../../core/segment/segment';
import type { Scope, SearchInputs } from '../search/context';
import type { Contents } from '../search/index-cache';
import type { Holder, RowId } from './port';

export interface Gathered extends Omit<Scope, 'retrievers'> {
  /** For a ranked search, what the external index has found. */
  rows?: Record<'byTerms' | 'byVector', RowId[]>;
}

export class Gathering {
  readonly #parts = new Map<Segment, Contents['parts'][number]>();
  /** By repo and path. */
  readonly #wanted = new Map<string, WantedFile>();
  /** A doc can lie in several repos' segments, and must count once. */
  readonly #docs = new Map<DocKey, StoredDoc>();
  /** The number of docs in the segments that are held, as a measure of the memory in use. */
  docsHeld = 0;

  get size(): number {
    return this.#wanted.size;
  }

  add({ parts }: Contents, files: readonly WantedFile[]): void {
    for (const file of files) {
      const doc = this.#docs.get(file.doc.key) ?? file.doc;
      this.#docs.set(doc.key, doc);
      this.#wanted.set(`${file.repoId}/${file.listed.path}`, { ...file, doc });
      if (this.#parts.has(doc.segment)) continue;
      this.#parts.set(doc.segment, parts.find(({ segment }) => segment === doc.segment) as Contents['parts'][number]);
      this.docsHeld += doc.segment.docs.length;
    }
  }

  corpus(): Corpus {
    return new Corpus([...this.#parts.values()], [...this.#wanted.values()]);
  }
}

/** Gathers the live files at these places, and about `background` other files from the same segments. */
export async function gatherFiles(
  { repos, cache, reader }: SearchInputs,
  places: readonly Pick<Holder, 'repoId' | 'path'>[],
  background: number,
): Promise<Gathering> {
  const [gathering, byRepo] = [new Gathering(), groupBy(places, ({ repoId }) => repoId)];
  const chosen = repos.filter(({ id }) => byRepo.has(id));
  for (const repo of chosen) {
    const contents = await cache.contentsOf([repo], reader);
    const paths = new Set(byRepo.get(repo.id)?.map(({ path }) => path));
    const files = contents.wanted.filter(({ listed }) => paths.has(listed.path));
    const segments = new Set(files.map(({ doc }) => doc.segment));
    const others = contents.wanted.filter(({ listed, doc }) => segments.has(doc.segment) && !paths.has(listed.path));
    const step = Math.ceil((others.length * chosen.length) / background);
    gathering.add(contents, [...files, ...others.filter((_, i) => (i + 1) % step === 0)]);
  }
  return gathering;
}
