/** A corpus of some files from many repos, which are opened one after another and let go again. */
import { Corpus, type WantedFile } from '../../core/rank/corpus';
import type { Segment, StoredDoc } from '../../core/segment/reader';
import type { DocKey } from '../../core/segment/segment';
import type { Scope } from '../search/context';
import type { Contents } from '../search/index-cache';
import type { RowId } from './port';

export interface Gathered extends Omit<Scope, 'retrievers'> {
  /** For a ranked search, what the external index has found. */
  rows?: Record<'byTerms' | 'byVector', RowId[]>;
}

export class Gathering {
  readonly #parts = new Map<Segment, Contents['parts'][number]>();
  readonly #wanted: WantedFile[] = [];
  /** A doc can lie in several repos' segments, and must count once. */
  readonly #docs = new Map<DocKey, StoredDoc>();
  /** Docs in the segments that are held, which is what a gathering costs in memory. */
  docsHeld = 0;

  get size(): number {
    return this.#wanted.length;
  }

  add({ parts }: Contents, files: readonly WantedFile[]): void {
    for (const file of files) {
      const doc = this.#docs.get(file.doc.key) ?? file.doc;
      this.#docs.set(doc.key, doc);
      this.#wanted.push({ ...file, doc });
      if (this.#parts.has(doc.segment)) continue;
      this.#parts.set(doc.segment, parts.find(({ segment }) => segment === doc.segment) as Contents['parts'][number]);
      this.docsHeld += doc.segment.docs.length;
    }
  }

  corpus(): Corpus {
    return new Corpus([...this.#parts.values()], this.#wanted);
  }
}
