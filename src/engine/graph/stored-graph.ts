/** Reads a graph's stored parts from segments on demand: names, outlines, imports and text. */
import pMap from 'p-map';
import { shared } from '../../core/async';
import type { Definition } from '../../core/chunking/outline';
import { groupBy } from '../../core/collections';
import type { GraphFile, Links } from '../../core/graph/links';
import { isManifest, Modules } from '../../core/graph/modules';
import { NAME_KEY } from '../../core/graph/names';
import { languageOfPath } from '../../core/languages';
import { docsHolding } from '../../core/ngram/trigrams';
import { compareText, type RepoPath } from '../../core/paths';
import { itemOf } from '../../core/segment/postings';
import type { Segment, SegmentReader, StoredDoc } from '../../core/segment/reader';

const READS_AT_ONCE = 256;

/** A doc stays the same object across snapshots, so saving one file does not mean rereading all files' links. */
const linksByDoc = new WeakMap<StoredDoc, Promise<Links | undefined>>();

export interface StoredGraphFile extends GraphFile {
  /** In a running build's draft, a file has no doc until a stage has reached it. */
  doc: StoredDoc | undefined;
}

export const docOf = (file: GraphFile): StoredDoc | undefined => (file as StoredGraphFile).doc;

export class StoredGraph {
  readonly files: ReadonlyMap<RepoPath, StoredGraphFile>;
  readonly modules: Modules;
  readonly #reader: SegmentReader;
  readonly #segments: Segment[];
  readonly #filesOf: Map<StoredDoc | undefined, StoredGraphFile[]>;
  #definedNames: string[] | undefined;

  static async open(
    stored: readonly Pick<StoredGraphFile, 'path' | 'doc'>[],
    reader: SegmentReader,
  ): Promise<StoredGraph> {
    const files = stored
      .map(
        ({ path, doc }): StoredGraphFile => ({
          path,
          doc,
          language: doc?.language ?? languageOfPath(path),
          namespace: doc?.namespace,
        }),
      )
      .sort((a, b) => compareText(a.path, b.path));
    const manifests = files.filter(({ path }) => isManifest(path));
    await Promise.all(
      manifests.map(async (file) => Object.assign(file, { text: file.doc && (await reader.text(file.doc)) })),
    );
    return new StoredGraph(files, [...new Set(stored.flatMap(({ doc }) => doc?.segment ?? []))], reader);
  }

  private constructor(files: StoredGraphFile[], segments: Segment[], reader: SegmentReader) {
    this.files = new Map(files.map((file) => [file.path, file]));
    this.modules = new Modules(this.files);
    this.#reader = reader;
    this.#segments = segments;
    this.#filesOf = groupBy(files, ({ doc }) => doc);
  }

  /** Finds the files that have a `NAME_KEY` key, sorted by path. */
  filesWith(key: string): Promise<GraphFile[]> {
    return this.#find(async (segment) => Array.from(await this.#reader.list(segment, 'names', key), itemOf));
  }

  /** Finds the files that may contain the text. It goes by trigrams, so some may not. */
  filesHolding(text: string): Promise<GraphFile[]> {
    return this.#find((segment) => docsHolding(text, (key) => this.#reader.list(segment, 'trigrams', key)));
  }

  /** The result can include names from docs that no file uses any more. */
  async definedNames(): Promise<string[]> {
    const namesIn = async (segment: Segment): Promise<string[]> =>
      (await this.#reader.listsStartingWith(segment, 'names', NAME_KEY.defines)).map(([key]) => key.slice(1));
    this.#definedNames ??= [...new Set((await pMap(this.#segments, namesIn, { concurrency: 2 })).flat())];
    return this.#definedNames;
  }

  /** Headings in prose are left out. */
  definitionsOf(files: readonly GraphFile[]): Promise<Definition[][]> {
    const read = async (doc: StoredDoc | undefined): Promise<Definition[]> =>
      doc ? (await this.#reader.outline(doc)).definitions.filter(({ kind }) => kind !== 'section') : [];
    return pMap(files.map(docOf), read, { concurrency: READS_AT_ONCE });
  }

  linksOf(files: readonly GraphFile[]): Promise<(Links | undefined)[]> {
    const read = async (doc: StoredDoc | undefined): Promise<Links | undefined> =>
      doc && shared(linksByDoc, doc, () => this.#reader.links(doc));
    return pMap(files.map(docOf), read, { concurrency: READS_AT_ONCE });
  }

  /** If `ordinalsIn` gives undefined for a segment, all of that segment's docs match. */
  async #find(ordinalsIn: (segment: Segment) => Promise<number[] | undefined>): Promise<GraphFile[]> {
    const filesIn = async (segment: Segment): Promise<GraphFile[]> => {
      const ordinals = await ordinalsIn(segment);
      const docs = ordinals?.map((ordinal) => segment.docs[ordinal]) ?? segment.docs;
      return docs.flatMap((doc) => this.#filesOf.get(doc) ?? []);
    };
    return (await Promise.all(this.#segments.map(filesIn))).flat().sort((a, b) => compareText(a.path, b.path));
  }
}
