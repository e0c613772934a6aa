/**
 * Joins the live files of the searched repos with their segments, as one collection. Statistics count each live doc
 * once and ignore dead chunks, so results never depend on the history of builds and merges.
 */

import { remembered, sum } from '../collections';
import { type Role, roleOf } from '../inclusion/role';
import { compareText, depthOf, type RepoPath } from '../paths';
import type { KeyedFile } from '../segment/listing';
import type { Segment, StoredDoc } from '../segment/reader';
import type { ChunkColumn, ChunkColumns } from '../segment/segment';
import { PathIndex, type PathTerms, termsOfPath } from './path-index';

export interface CorpusDoc {
  doc: StoredDoc;
  index: number;
  part: CorpusPart;
  /** Its range of corpus-wide chunk numbers. `end` is exclusive. */
  first: number;
  end: number;
  length: number;
  /** The number of terms in the names that it defines. */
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
  columns: ChunkColumns;
  /** This is indexed by a doc's ordinal in the segment. A doc that no live file uses is undefined. */
  docs: (CorpusDoc | undefined)[];
  /** The corpus-wide number of its first chunk. */
  base: number;
  deadChunks: number;
}

export interface WantedFile {
  repoId: string;
  listed: KeyedFile;
  doc: StoredDoc;
}

/** The key is the listed file, which stays the same object from one snapshot to the next. */
const knownFacts = new WeakMap<KeyedFile, { role: Role; depth: number; terms: PathTerms }>();

export class Corpus {
  readonly parts: CorpusPart[];
  readonly docs: CorpusDoc[] = [];
  /** The files are sorted by path, which breaks ties in ranking. */
  readonly files: CorpusFile[] = [];
  /** The doc index of each chunk, or -1 for a chunk that no live file uses. */
  readonly docOfChunk: Int32Array;
  /** Each doc's length divided by the mean length. */
  readonly relativeLengths: Float64Array;
  /** Each file's doc index and log(chunk count) are typed arrays, since every search scores every file. */
  readonly docOfFile: Int32Array;
  readonly logSizes: Float64Array;
  readonly liveChunks: number;
  readonly meanLength: { bodyLength: number; namesLength: number };
  readonly paths: PathIndex;
  readonly #usualDepths = new Map<string, number>();

  /** The doc of every wanted file must be in one of the segments. */
  constructor(segments: readonly { segment: Segment; columns: ChunkColumns }[], wanted: readonly WantedFile[]) {
    const parts = new Map<Segment, CorpusPart>();
    let chunkCount = 0;
    for (const { segment, columns } of segments) {
      const docs = Array<CorpusDoc | undefined>(segment.docs.length).fill(undefined);
      parts.set(segment, { segment, columns, docs, base: chunkCount, deadChunks: segment.chunkCount });
      chunkCount += segment.chunkCount;
    }
    this.parts = [...parts.values()];

    this.docOfChunk = new Int32Array(chunkCount).fill(-1);
    const pathTerms: PathTerms[] = [];
    for (const { repoId, listed, doc } of wanted.toSorted((a, b) => compareText(a.listed.path, b.listed.path))) {
      const { path } = listed;
      const part = parts.get(doc.segment) as CorpusPart;
      const content = part.docs[doc.ordinal] ?? this.#addLiveDoc(doc, part);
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

    this.docOfFile = new Int32Array(this.files.map(({ content }) => content.index));
    this.logSizes = new Float64Array(this.files.map(({ content }) => Math.log(content.doc.chunkCount || 1)));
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
    const { columns, base } = this.docs[this.docOfChunk[chunk]].part;
    return columns[name][chunk - base];
  }

  #addLiveDoc(doc: StoredDoc, part: CorpusPart): CorpusDoc {
    const [index, first] = [this.docs.length, part.base + doc.firstChunk];
    const live: CorpusDoc = { doc, index, part, first, end: first + doc.chunkCount, length: 0, names: 0, files: [] };
    this.docs.push(live);
    part.docs[doc.ordinal] = live;
    part.deadChunks -= doc.chunkCount;
    for (let chunk = first; chunk < live.end; chunk++) {
      this.docOfChunk[chunk] = index;
      live.length += part.columns.bodyLength[chunk - part.base];
      live.names += part.columns.namesLength[chunk - part.base];
    }
    return live;
  }
}
