/**
 * The live files of the searched repos over their segments, as one collection. Statistics count each live doc once
 * and dead chunks not at all, so a result never depends on how the segments came to be.
 */
import { remembered, sum } from '../collections';
import { type Role, roleOf } from '../inclusion/role';
import { findList, termsStartingWith } from '../keyword/postings';
import { compareText, type RepoPath } from '../paths';
import { type ChunkColumn, type Doc, type DocKey, docsWithChunks, type Segment } from '../segment/segment';
import { PathIndex } from './path-index';

export interface CorpusDoc {
  doc: Doc;
  index: number;
  part: CorpusPart;
  /** Chunk numbers across the whole corpus. */
  first: number;
  end: number;
  length: number;
  /** Terms in the names that it defines. */
  names: number;
  files: CorpusFile[];
}

export interface CorpusFile {
  index: number;
  repoId: string;
  path: RepoPath;
  role: Role;
  /** The number of folders above it. */
  depth: number;
  content: CorpusDoc;
}

export interface CorpusPart {
  segment: Segment;
  /** The corpus-wide number of its first chunk. */
  base: number;
}

export interface WantedFile {
  repoId: string;
  path: RepoPath;
  key: DocKey;
}

export interface Occurrences {
  chunks: number[];
  counts: number[];
}

export class Corpus {
  readonly parts: CorpusPart[] = [];
  readonly docs: CorpusDoc[] = [];
  /** In order of path, which is how ties are broken. */
  readonly files: CorpusFile[] = [];
  /** -1 for a chunk that no live file has. */
  readonly docOfChunk: Int32Array;
  readonly liveChunks: number;
  readonly meanLength: { bodyLength: number; namesLength: number; doc: number };
  readonly paths: PathIndex;
  readonly #usualDepths = new Map<string, number>();

  /** A wanted file that no segment holds yet is left out. */
  constructor(segments: readonly Segment[], wanted: readonly WantedFile[]) {
    const stored = new Map<DocKey, Pick<CorpusDoc, 'doc' | 'part' | 'first' | 'end'>>();
    let base = 0;
    for (const segment of segments) {
      const part = { segment, base };
      this.parts.push(part);
      for (const { doc, first, end } of docsWithChunks(segment.docs)) {
        if (!doc.skip) stored.set(doc.key, { doc, part, first: base + first, end: base + end });
      }
      base += segment.hashes.length;
    }

    this.docOfChunk = new Int32Array(base).fill(-1);
    const live = new Map<DocKey, CorpusDoc>();
    for (const { repoId, path, key } of wanted.toSorted((a, b) => compareText(a.path, b.path))) {
      const found = stored.get(key);
      if (!found) continue;
      const content = remembered(live, key, () => {
        const doc = {
          ...found,
          index: this.docs.length,
          length: total(found, 'bodyLength'),
          names: total(found, 'namesLength'),
          files: [],
        };
        this.docOfChunk.fill(doc.index, doc.first, doc.end);
        this.docs.push(doc);
        return doc;
      });
      const file = {
        index: this.files.length,
        repoId,
        path,
        role: roleOf(path, content.doc.language),
        depth: path.split('/').length - 1,
        content,
      };
      content.files.push(file);
      this.files.push(file);
    }

    this.liveChunks = sum(this.docs.map(({ doc }) => doc.chunkCount));
    const terms = sum(this.docs.map(({ length }) => length));
    const names = sum(this.docs.map((doc) => doc.names));
    this.meanLength = {
      bodyLength: terms / this.liveChunks,
      namesLength: names / this.liveChunks,
      doc: terms / this.docs.length,
    };
    this.paths = new PathIndex(this.files.map(({ path }) => path));
  }

  /** The median depth of a repo's source files. */
  usualDepth(repoId: string): number {
    return remembered(this.#usualDepths, repoId, () => {
      const depths = this.files
        .filter((file) => file.repoId === repoId && file.role === 'source')
        .map(({ depth }) => depth);
      return depths.sort((a, b) => a - b)[depths.length >> 1] ?? 0;
    });
  }

  column(name: ChunkColumn, chunk: number): number {
    const { segment, base } = this.docs[this.docOfChunk[chunk]].part;
    return segment.columns[name][chunk - base];
  }

  /** In order. Some may belong to dead chunks only. */
  termsStartingWith(prefix: string): string[] {
    return [...new Set(this.parts.flatMap(({ segment }) => termsStartingWith(segment.postings, prefix)))].sort();
  }

  /** The live chunks that have a term, with its count in each. A doc's chunks stay together. */
  occurrences(term: string): Occurrences {
    const found: Occurrences = { chunks: [], counts: [] };
    for (const { segment, base } of this.parts) {
      const { chunks, counts } = segment.postings;
      const [from, to] = findList(segment.postings, term);
      for (let at = from; at < to; at++) {
        if (this.docOfChunk[base + chunks[at]] < 0) continue;
        found.chunks.push(base + chunks[at]);
        found.counts.push(counts[at]);
      }
    }
    return found;
  }
}

function total({ part, first, end }: Pick<CorpusDoc, 'part' | 'first' | 'end'>, column: ChunkColumn): number {
  return sum(part.segment.columns[column].subarray(first - part.base, end - part.base));
}
