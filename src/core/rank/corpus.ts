/**
 * The live files of the searched repos over their segments, as one collection. Statistics count each live doc once
 * and dead chunks not at all, so a result never depends on how the segments came to be.
 */
import { remembered, sum } from '../collections';
import { type Role, roleOf } from '../inclusion/role';
import { findList, listsStartingWith } from '../keyword/postings';
import { compareText, depthOf, type RepoPath } from '../paths';
import type { ChunkColumn, Doc, DocKey, Segment } from '../segment/segment';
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
  chunks: Int32Array;
  counts: Uint8Array;
}

export class Corpus {
  readonly parts: CorpusPart[] = [];
  readonly docs: CorpusDoc[] = [];
  /** In order of path, which is how ties are broken. */
  readonly files: CorpusFile[] = [];
  /** -1 for a chunk that no live file has. */
  readonly docOfChunk: Int32Array;
  /** By chunk: its number of terms, and of those in the names that it defines. */
  readonly lengths: Record<'bodyLength' | 'namesLength', Uint32Array>;
  readonly liveChunks: number;
  readonly meanLength: { bodyLength: number; namesLength: number; doc: number };
  readonly paths: PathIndex;
  readonly #usualDepths = new Map<string, number>();

  /** A wanted file that no segment holds yet is left out. */
  constructor(segments: readonly Segment[], wanted: readonly WantedFile[]) {
    const stored = new Map<DocKey, CorpusDoc>();
    const chunkCount = sum(segments.map(({ hashes }) => hashes.length));
    this.lengths = { bodyLength: new Uint32Array(chunkCount), namesLength: new Uint32Array(chunkCount) };
    let base = 0;
    for (const segment of segments) {
      const part = { segment, base };
      this.parts.push(part);
      this.lengths.bodyLength.set(segment.columns.bodyLength, base);
      this.lengths.namesLength.set(segment.columns.namesLength, base);
      for (const doc of segment.docs) {
        const [first, end] = [base, base + doc.chunkCount];
        if (!doc.skip) stored.set(doc.key, { doc, index: -1, part, first, end, length: 0, names: 0, files: [] });
        base = end;
      }
    }

    this.docOfChunk = new Int32Array(chunkCount).fill(-1);
    for (const { repoId, path, key } of wanted.toSorted((a, b) => compareText(a.path, b.path))) {
      const content = stored.get(key);
      if (!content) continue;
      if (content.index < 0) this.#bringToLife(content);
      const role = roleOf(path, content.doc.language);
      const file = { index: this.files.length, repoId, path, role, depth: depthOf(path), content };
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

  /** The terms that start so, with the number of live chunks that have each. */
  termsStartingWith(prefix: string): Map<string, number> {
    const found = new Map<string, number>();
    for (const { segment, base } of this.parts) {
      for (const [term, from, to] of listsStartingWith(segment.postings, prefix)) {
        let live = 0;
        for (let at = from; at < to; at++) if (this.docOfChunk[base + segment.postings.chunks[at]] >= 0) live++;
        if (live > 0) found.set(term, (found.get(term) ?? 0) + live);
      }
    }
    return found;
  }

  /** The live chunks that have a term, with its count in each. A doc's chunks stay together. */
  occurrences(term: string): Occurrences {
    const lists = this.parts.map(({ segment }) => findList(segment.postings, term));
    const most = sum(lists.map(([from, to]) => to - from));
    const [chunks, counts] = [new Int32Array(most), new Uint8Array(most)];
    let live = 0;
    this.parts.forEach(({ segment: { postings }, base }, i) => {
      const [from, to] = lists[i];
      for (let at = from; at < to; at++) {
        const chunk = base + postings.chunks[at];
        if (this.docOfChunk[chunk] < 0) continue;
        chunks[live] = chunk;
        counts[live++] = postings.counts[at];
      }
    });
    return { chunks: chunks.subarray(0, live), counts: counts.subarray(0, live) };
  }

  #bringToLife(doc: CorpusDoc): void {
    doc.index = this.docs.push(doc) - 1;
    for (let chunk = doc.first; chunk < doc.end; chunk++) {
      this.docOfChunk[chunk] = doc.index;
      doc.length += this.lengths.bodyLength[chunk];
      doc.names += this.lengths.namesLength[chunk];
    }
  }
}
