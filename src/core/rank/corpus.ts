/**
 * The live files of the searched repos over their segments, as one collection. Statistics count each live doc once
 * and dead chunks not at all, so a result never depends on how the segments came to be.
 */

import { remembered, sum } from '../collections';
import { type Role, roleOf } from '../inclusion/role';
import { findList, listsStartingWith } from '../keyword/postings';
import { compareText, depthOf, type RepoPath } from '../paths';
import type { KeyedFile } from '../segment/listing';
import type { ChunkColumn, Doc, DocKey, Segment } from '../segment/segment';
import { PathIndex, type PathTerms, termsOfPath } from './path-index';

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
  deadChunks: number;
}

/** By the listed file, which stays the same object from one snapshot to the next. */
const knownFacts = new WeakMap<KeyedFile, { role: Role; depth: number; terms: PathTerms }>();

/** A term's entries in one part. Some may be of dead chunks. */
export interface PartList {
  base: number;
  chunks: Uint16Array;
  counts: Uint8Array;
  isAllLive: boolean;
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
  /** By doc, over the mean. */
  readonly relativeLengths: Float64Array;
  readonly liveChunks: number;
  readonly meanLength: { bodyLength: number; namesLength: number };
  readonly paths: PathIndex;
  readonly #usualDepths = new Map<string, number>();

  /** A wanted file that no segment holds yet is left out. */
  constructor(segments: readonly Segment[], wanted: readonly { repoId: string; listed: KeyedFile }[]) {
    const stored = new Map<DocKey, CorpusDoc>();
    const chunkCount = sum(segments.map(({ hashes }) => hashes.length));
    this.lengths = { bodyLength: new Uint32Array(chunkCount), namesLength: new Uint32Array(chunkCount) };
    let base = 0;
    for (const segment of segments) {
      const part = { segment, base, deadChunks: segment.hashes.length };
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
    const pathTerms: PathTerms[] = [];
    for (const { repoId, listed } of wanted.toSorted((a, b) => compareText(a.listed.path, b.listed.path))) {
      const { path, key } = listed;
      const content = stored.get(key);
      if (!content) continue;
      if (content.index < 0) this.#bringToLife(content);
      const { role, depth, terms } = remembered(knownFacts, listed, () => ({
        role: roleOf(path, content.doc.language),
        depth: depthOf(path),
        terms: termsOfPath(path),
      }));
      const file = { index: this.files.length, repoId, path, role, depth, content };
      content.files.push(file);
      this.files.push(file);
      pathTerms.push(terms);
    }

    this.liveChunks = sum(this.docs.map(({ doc }) => doc.chunkCount));
    const terms = sum(this.docs.map(({ length }) => length));
    const names = sum(this.docs.map((doc) => doc.names));
    this.meanLength = {
      bodyLength: terms / this.liveChunks,
      namesLength: names / this.liveChunks,
    };
    this.relativeLengths = new Float64Array(this.docs.map(({ length }) => length / (terms / this.docs.length)));
    this.paths = new PathIndex(pathTerms);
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

  /** A doc's chunks stay together. */
  listsOf(term: string): PartList[] {
    const lists: PartList[] = [];
    for (const {
      segment: { postings },
      base,
      deadChunks,
    } of this.parts) {
      const [from, to] = findList(postings, term);
      if (from < to)
        lists.push({
          base,
          chunks: postings.chunks.subarray(from, to),
          counts: postings.counts.subarray(from, to),
          isAllLive: deadChunks === 0,
        });
    }
    return lists;
  }

  countLive(lists: readonly PartList[]): number {
    let live = 0;
    for (const { base, chunks, isAllLive } of lists) {
      live += chunks.length;
      if (!isAllLive) for (let i = 0; i < chunks.length; i++) if (this.docOfChunk[base + chunks[i]] < 0) live--;
    }
    return live;
  }

  #bringToLife(doc: CorpusDoc): void {
    doc.index = this.docs.push(doc) - 1;
    doc.part.deadChunks -= doc.doc.chunkCount;
    for (let chunk = doc.first; chunk < doc.end; chunk++) {
      this.docOfChunk[chunk] = doc.index;
      doc.length += this.lengths.bodyLength[chunk];
      doc.names += this.lengths.namesLength[chunk];
    }
  }
}
