/** The docs of one segment that a repo's snapshot uses, with their paths. It never changes, so views can share it. */
import { groupBy } from '../collections';
import { type Role, roleOf } from '../inclusion/role';
import { depthOf, extensionOf, nameWithoutExtension, type RepoPath } from '../paths';
import type { OpenSegment } from './open-segment';
import { PathIndex } from './path-index';

/** The sorted paths of each doc, by its ordinal. A doc without a path is dead. */
export type PathsByDoc = (readonly RepoPath[] | undefined)[];

/** These count only live docs, so a ranking never depends on the history of builds and merges. */
export interface Totals {
  docs: number;
  chunks: number;
  terms: number;
  names: number;
}

/** The measured size of a path with its facts, its terms and its entry in the snapshot. */
const BYTES_PER_FILE = 400;

/** Its files are numbered from 0, in the order of their docs. */
export class LiveSegment {
  readonly open: OpenSegment;
  readonly paths: RepoPath[] = [];
  /** The ordinal of each file's doc. */
  readonly docOfFile: number[] = [];
  /** The number of each doc's first file, plus the number of files. */
  readonly firstFiles: Uint32Array;
  /** This has a 1 for each live doc. */
  readonly isLive: Uint8Array;
  readonly totals: Totals = { docs: 0, chunks: 0, terms: 0, names: 0 };
  #kinds: { roles: Role[]; depths: Uint8Array; sourcesByDepth: number[] } | undefined;
  #pathIndex: PathIndex | undefined;
  #notebooks: RepoPath[] | undefined;
  #byStem: Map<string, number[]> | undefined;

  constructor(open: OpenSegment, pathsByDoc: PathsByDoc) {
    const { docs } = open.segment;
    this.open = open;
    this.firstFiles = new Uint32Array(docs.length + 1);
    this.isLive = new Uint8Array(docs.length);
    for (const { ordinal, chunkCount } of docs) {
      const paths = pathsByDoc[ordinal];
      if (paths?.length) {
        for (const path of paths) {
          this.paths.push(path);
          this.docOfFile.push(ordinal);
        }
        this.isLive[ordinal] = 1;
        this.totals.docs++;
        this.totals.chunks += chunkCount;
        this.totals.terms += open.docLengths[ordinal];
        this.totals.names += open.nameLengths[ordinal];
      }
      this.firstFiles[ordinal + 1] = this.paths.length;
    }
  }

  get bytes(): number {
    return this.open.bytes + BYTES_PER_FILE * this.paths.length;
  }

  pathsOf(ordinal: number): RepoPath[] {
    return this.paths.slice(this.firstFiles[ordinal], this.firstFiles[ordinal + 1]);
  }

  pathsByDoc(): PathsByDoc {
    return this.open.segment.docs.map(({ ordinal }) => this.pathsOf(ordinal));
  }

  hasSameFiles({ paths, docOfFile }: LiveSegment): boolean {
    return (
      paths.length === this.paths.length &&
      paths.every((path, file) => path === this.paths[file] && docOfFile[file] === this.docOfFile[file])
    );
  }

  /** Each file's role and depth, and the number of source files at each depth. */
  get kinds(): { roles: Role[]; depths: Uint8Array; sourcesByDepth: number[] } {
    if (this.#kinds) return this.#kinds;
    const { docs } = this.open.segment;
    const roles = this.paths.map((path, file) => roleOf(path, docs[this.docOfFile[file]].language));
    const depths = new Uint8Array(this.paths.map(depthOf));
    const sourcesByDepth: number[] = [];
    depths.forEach((depth, file) => {
      if (roles[file] === 'source') sourcesByDepth[depth] = (sourcesByDepth[depth] ?? 0) + 1;
    });
    this.#kinds = { roles, depths, sourcesByDepth };
    return this.#kinds;
  }

  get pathIndex(): PathIndex {
    this.#pathIndex ??= new PathIndex(this.paths);
    return this.#pathIndex;
  }

  /** Works out what every search needs, and the first would otherwise wait for. */
  prepare(): void {
    void [this.kinds, this.pathIndex];
  }

  get notebooks(): readonly RepoPath[] {
    this.#notebooks ??= this.paths.filter((path) => extensionOf(path) === 'ipynb');
    return this.#notebooks;
  }

  /** Finds the files that have this name without their extension. */
  filesWithStem(stem: string): readonly number[] {
    this.#byStem ??= groupBy(this.paths.keys(), (file) => nameWithoutExtension(this.paths[file]));
    return this.#byStem.get(stem) ?? [];
  }
}
