/**
 * The views of the repos that one search covers, as one collection. It adds up their statistics and numbers their chunks,
 * docs and files, which takes a step for each segment. A file or a doc gets an object only when the search meets it.
 */

import { firstWhere, remembered } from '../collections';
import type { Role } from '../inclusion/role';
import { compareText, type RepoPath } from '../paths';
import type { Segment, StoredDoc } from '../segment/reader';
import type { ChunkColumn, ChunkColumns } from '../segment/segment';
import type { IndexView } from '../view/index-view';
import type { LiveSegment, Totals } from '../view/live-segment';

/** One repo's use of one segment. */
export interface CorpusPart {
  repoId: string;
  view: IndexView;
  live: LiveSegment;
  segment: Segment;
  columns: ChunkColumns;
  /** The corpus-wide numbers of its first chunk, doc and file. */
  base: number;
  docBase: number;
  fileBase: number;
}

export interface CorpusDoc {
  doc: StoredDoc;
  index: number;
  part: CorpusPart;
  /** Its range of corpus-wide chunk numbers. `end` is exclusive. */
  first: number;
  end: number;
  files: CorpusFile[];
}

/** What the ranking knows of a file apart from its text. */
export interface FileFacts {
  index: number;
  docIndex: number;
  chunkCount: number;
  role: Role;
  depth: number;
  view: IndexView;
}

export interface CorpusFile extends FileFacts {
  repoId: string;
  path: RepoPath;
  content: CorpusDoc;
}

/** Orders files by path, and then by repo. This breaks ties, so that results do not depend on storage order. */
export const compareFiles = (a: CorpusFile, b: CorpusFile): number => compareText(a.path, b.path) || a.index - b.index;

export class Corpus {
  readonly parts: CorpusPart[] = [];
  /** How many numbers are in use. Those of chunks and docs include the dead ones. */
  readonly size = { chunks: 0, docs: 0, files: 0 };
  readonly live: Totals = { docs: 0, chunks: 0, terms: 0, names: 0 };
  readonly #docs = new Map<number, CorpusDoc>();
  #lastPart: CorpusPart | undefined;

  /** `views` is by repo id. */
  constructor(views: ReadonlyMap<string, IndexView>) {
    const { size } = this;
    for (const [repoId, view] of views)
      for (const live of view.parts) {
        const { segment, columns } = live.open;
        const bases = { base: size.chunks, docBase: size.docs, fileBase: size.files };
        this.parts.push({ repoId, view, live, segment, columns, ...bases });
        size.chunks += segment.chunkCount;
        size.docs += segment.docs.length;
        size.files += live.paths.length;
        for (const name of ['docs', 'chunks', 'terms', 'names'] as const) this.live[name] += live.totals[name];
      }
  }

  partOfChunk(chunk: number): CorpusPart {
    // Chunks are mostly asked for in order.
    const last = this.#lastPart;
    if (last && last.base <= chunk && chunk < last.base + last.segment.chunkCount) return last;
    this.#lastPart = this.parts[firstWhere(this.parts.length, (i) => this.parts[i].base > chunk) - 1];
    return this.#lastPart;
  }

  isLive(chunk: number): boolean {
    const { live, base } = this.partOfChunk(chunk);
    return live.isLive[live.open.ordinals[chunk - base]] === 1;
  }

  /** Whether one of these files has the chunk. It makes no object for a file. */
  isInFiles(chunk: number, files: ReadonlySet<number>): boolean {
    const { live, base, fileBase } = this.partOfChunk(chunk);
    const ordinal = live.open.ordinals[chunk - base];
    for (let file = live.firstFiles[ordinal]; file < live.firstFiles[ordinal + 1]; file++)
      if (files.has(fileBase + file)) return true;
    return false;
  }

  /** A dead doc has no files. */
  docOfChunk(chunk: number): CorpusDoc {
    const part = this.partOfChunk(chunk);
    return this.docIn(part, part.live.open.ordinals[chunk - part.base]);
  }

  doc(index: number): CorpusDoc {
    const part = this.parts[firstWhere(this.parts.length, (i) => this.parts[i].docBase > index) - 1];
    return this.docIn(part, index - part.docBase);
  }

  docIn(part: CorpusPart, ordinal: number): CorpusDoc {
    return remembered(this.#docs, part.docBase + ordinal, () => {
      const { live, repoId } = part;
      const doc = part.segment.docs[ordinal];
      const first = part.base + doc.firstChunk;
      const content: CorpusDoc = {
        doc,
        index: part.docBase + ordinal,
        part,
        first,
        end: first + doc.chunkCount,
        files: [],
      };
      for (let file = live.firstFiles[ordinal]; file < live.firstFiles[ordinal + 1]; file++) {
        const { index, docIndex, chunkCount, role, depth, view } = factsOf(part, file);
        content.files.push({ index, docIndex, chunkCount, role, depth, view, repoId, path: live.paths[file], content });
      }
      return content;
    });
  }

  file(index: number): CorpusFile {
    const part = this.parts[firstWhere(this.parts.length, (i) => this.parts[i].fileBase > index) - 1];
    return this.fileIn(part, index - part.fileBase);
  }

  fileIn(part: CorpusPart, file: number): CorpusFile {
    const ordinal = part.live.docOfFile[file];
    return this.docIn(part, ordinal).files[file - part.live.firstFiles[ordinal]];
  }

  /** Tests every file, so a search calls this only if its query needs that. The result is sorted. */
  filesWhere(test: (path: RepoPath, doc: StoredDoc, part: CorpusPart) => boolean): CorpusFile[] {
    const found: CorpusFile[] = [];
    for (const part of this.parts)
      part.live.paths.forEach((path, file) => {
        if (test(path, part.segment.docs[part.live.docOfFile[file]], part)) found.push(this.fileIn(part, file));
      });
    return found.sort(compareFiles);
  }

  /** Finds the files that have this name without their extension. The result is sorted. */
  filesWithStem(stem: string): CorpusFile[] {
    return this.parts
      .flatMap((part) => part.live.filesWithStem(stem).map((file) => this.fileIn(part, file)))
      .sort(compareFiles);
  }

  column(name: ChunkColumn, chunk: number): number {
    const { columns, base } = this.partOfChunk(chunk);
    return columns[name][chunk - base];
  }
}

/** `file` is its number within the part. */
export function factsOf({ live, segment, view, docBase, fileBase }: CorpusPart, file: number): FileFacts {
  const { roles, depths } = live.kinds;
  const ordinal = live.docOfFile[file];
  const { chunkCount } = segment.docs[ordinal];
  return {
    index: fileBase + file,
    docIndex: docBase + ordinal,
    chunkCount,
    role: roles[file],
    depth: depths[file],
    view,
  };
}
