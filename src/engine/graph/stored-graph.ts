/**
 * The graph of a list of files, read from their segments as far as questions lead. The resolver is synchronous, so a
 * question gets nothing for what is unread, and is asked again once that has been read.
 */
import pMap from 'p-map';
import type { Definition } from '../../core/chunking/outline';
import { groupBy, remembered } from '../../core/collections';
import { Graph, type GraphSource } from '../../core/graph/graph';
import type { GraphFile, Links } from '../../core/graph/links';
import { isManifest, Modules } from '../../core/graph/modules';
import { NAME_KEY, nameKeysOf } from '../../core/graph/names';
import { Relations } from '../../core/graph/relations';
import type { Language } from '../../core/languages';
import { compareText, type RepoPath } from '../../core/paths';
import { itemOf } from '../../core/segment/postings';
import type { Segment, SegmentReader, StoredDoc } from '../../core/segment/reader';
import { type StoredFile, segmentsOf } from '../storage/catalog';

const READS_AT_ONCE = 256;
/** For more names than this, reading every outline is quicker than looking each name up in each segment. */
const MOST_LOOKUPS = 5000;

type Outline = Pick<GraphFile, 'definitions' | 'links'>;

/** A doc stays the same object from one snapshot to the next, so a save does not mean reading a large repo again. */
const outlines = new WeakMap<StoredDoc, Outline>();

export class StoredGraphFile implements GraphFile {
  readonly path: RepoPath;
  readonly language: Language;
  readonly namespace: string | undefined;
  readonly doc: StoredDoc;
  text: string | undefined;
  readonly #unread: Set<StoredDoc>;

  constructor({ path, doc }: StoredFile, unread: Set<StoredDoc>) {
    this.path = path;
    this.language = doc.language;
    this.namespace = doc.namespace;
    this.doc = doc;
    this.#unread = unread;
  }

  get definitions(): Definition[] {
    return this.#outline()?.definitions ?? [];
  }

  get links(): Links | undefined {
    return this.#outline()?.links;
  }

  #outline(): Outline | undefined {
    const outline = outlines.get(this.doc);
    if (!outline) this.#unread.add(this.doc);
    return outline;
  }
}

export class StoredGraph implements GraphSource {
  readonly files: ReadonlyMap<RepoPath, StoredGraphFile>;
  readonly modules: Modules;
  relations: Relations;
  readonly #reader: SegmentReader;
  readonly #segments: Segment[];
  readonly #filesOf: Map<StoredDoc, StoredGraphFile[]>;
  readonly #unreadDocs: Set<StoredDoc>;
  readonly #unreadKeys = new Set<string>();
  #filesByKey = new Map<string, GraphFile[]>();
  #hasAllKeys = false;
  #definedNames: string[] | undefined;

  static async open(stored: readonly StoredFile[], reader: SegmentReader): Promise<StoredGraph> {
    const unread = new Set<StoredDoc>();
    const files = stored.map((file) => new StoredGraphFile(file, unread)).sort((a, b) => compareText(a.path, b.path));
    const manifests = files.filter(({ path }) => isManifest(path));
    await Promise.all(manifests.map(async (file) => Object.assign(file, { text: await reader.text(file.doc) })));
    return new StoredGraph(files, segmentsOf(stored), reader, unread);
  }

  private constructor(files: StoredGraphFile[], segments: Segment[], reader: SegmentReader, unread: Set<StoredDoc>) {
    this.files = new Map(files.map((file) => [file.path, file]));
    this.modules = new Modules(this.files);
    this.relations = new Relations(new Graph(this));
    this.#reader = reader;
    this.#segments = segments;
    this.#filesOf = groupBy(files, ({ doc }) => doc);
    this.#unreadDocs = unread;
  }

  filesWith(key: string): readonly GraphFile[] {
    const files = this.#filesByKey.get(key);
    if (!files && !this.#hasAllKeys) this.#unreadKeys.add(key);
    return files ?? [];
  }

  /** Some may be of docs that no file has any more. */
  async definedNames(): Promise<string[]> {
    const namesIn = async (segment: Segment): Promise<string[]> =>
      (await this.#reader.listsStartingWith(segment, 'names', NAME_KEY.defines)).map(([key]) => key.slice(1));
    this.#definedNames ??= [...new Set((await pMap(this.#segments, namesIn, { concurrency: 2 })).flat())];
    return this.#definedNames;
  }

  /** Starts to read what the last question lacked. Undefined if it lacked nothing, and so its answer is right. */
  readLacking(): Promise<unknown> | undefined {
    if (this.#unreadDocs.size + this.#unreadKeys.size === 0) return undefined;
    const [docs, keys] = [[...this.#unreadDocs], [...this.#unreadKeys]];
    this.#unreadDocs.clear();
    this.#unreadKeys.clear();
    // These remember what they have worked out without it.
    this.relations = new Relations(new Graph(this));
    if (keys.length * this.#segments.length > MOST_LOOKUPS || docs.length > this.files.size / 2) return this.#readAll();
    return Promise.all([this.#readOutlines(docs), ...keys.map((key) => this.#lookUp(key))]);
  }

  async #lookUp(key: string): Promise<void> {
    const filesIn = async (segment: Segment): Promise<GraphFile[]> =>
      [...(await this.#reader.list(segment, 'names', key))].flatMap(
        (entry) => this.#filesOf.get(segment.docs[itemOf(entry)]) ?? [],
      );
    const files = (await Promise.all(this.#segments.map(filesIn))).flat();
    this.#filesByKey.set(
      key,
      files.sort((a, b) => compareText(a.path, b.path)),
    );
  }

  async #readOutlines(docs: readonly StoredDoc[]): Promise<void> {
    const read = async (doc: StoredDoc): Promise<void> => {
      const [{ definitions }, links] = await Promise.all([this.#reader.outline(doc), this.#reader.links(doc)]);
      remembered(outlines, doc, () => ({ definitions, links }));
    };
    await pMap(
      docs.filter((doc) => !outlines.has(doc)),
      read,
      { concurrency: READS_AT_ONCE },
    );
  }

  async #readAll(): Promise<void> {
    await this.#readOutlines([...this.#filesOf.keys()]);
    const filesByKey = new Map<string, GraphFile[]>();
    for (const file of this.files.values())
      for (const key of nameKeysOf(file)) remembered(filesByKey, key, () => []).push(file);
    [this.#filesByKey, this.#hasAllKeys] = [filesByKey, true];
  }
}

/** `question` may be asked several times, so it must change nothing. */
export async function ask<T>(graphs: readonly StoredGraph[], question: (...relations: Relations[]) => T): Promise<T> {
  for (;;) {
    const answer = question(...graphs.map(({ relations }) => relations));
    const reading = graphs.flatMap((graph) => graph.readLacking() ?? []);
    if (reading.length === 0) return answer;
    await Promise.all(reading);
  }
}
