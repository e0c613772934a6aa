/** What searches keep in memory: the corpus over the searched repos, blocks of segments, and the texts of recent hits. */

import { LRUCache } from 'lru-cache';
import { shared, sleep } from '../../core/async';
import { TARGET_CHUNK } from '../../core/chunking/chunks';
import type { Definition } from '../../core/chunking/outline';
import type { Passage } from '../../core/chunking/passages';
import { inGroupsOf, remembered, sum } from '../../core/collections';
import { Corpus, type WantedFile } from '../../core/rank/corpus';
import type { Section } from '../../core/segment/format';
import { type KeyedFile, Listing } from '../../core/segment/listing';
import type { Segment, SegmentReader, StoredDoc } from '../../core/segment/reader';
import { type ChunkColumns, type DocKey, isTextKey, type SegmentId, textKeyOf } from '../../core/segment/segment';
import { diffSnapshots, type SkippedPath } from '../../core/snapshot/snapshot';
import { unreadIn } from '../../core/snapshot/unread';
import type { Upstream } from '../api';
import { upstreamLookup } from '../freshness/describe';
import type { Store } from '../ports';
import { isDrafted, withDraft } from '../stages/lacks';
import { BlockCache } from '../storage/block-cache';
import { BoundedCatalog } from '../storage/bounded-catalog';
import { Catalog } from '../storage/catalog';
import { damaged, unlessDamaged } from '../storage/read';
import type { IndexVersion, RepoRecord } from '../storage/records';
import { Snapshots } from '../storage/snapshots';

const CORPORA_KEPT = 4;
const WHOLE = { bytes: { terms: 96 * 2 ** 20, rest: 64 * 2 ** 20 }, characters: 12_000_000, cutChunks: 2000 };
/** The limits with an external index. `files` is the total over all open corpora. */
const BOUNDED = {
  bytes: { terms: 8 * 2 ** 20, rest: 8 * 2 ** 20 },
  characters: 2_000_000,
  cutChunks: 300,
  files: 12_000,
};
const OUTLINES_KEPT = 4000;
const READ_AHEAD = { bytes: 2 ** 20, docs: 200 };

/** What a corpus is made of. */
export interface Contents {
  parts: { segment: Segment; columns: ChunkColumns }[];
  wanted: WantedFile[];
}

export interface DraftFile {
  listed: KeyedFile;
  doc: StoredDoc | undefined;
}

export const isParsed = (doc: StoredDoc | undefined): boolean =>
  doc !== undefined && (!isTextKey(doc.key) || doc.skip !== undefined);

export const countFiles = (repos: readonly RepoRecord[]): number => sum(repos.map(({ index }) => index?.files ?? 0));

export class IndexCache {
  readonly blocks: BlockCache;
  readonly snapshots: Snapshots;
  readonly catalog: Catalog;
  readonly passages: LRUCache<string, { definitions: Definition[]; passages: Passage[] }>;
  readonly #store: Store;
  readonly #isBounded: boolean;
  readonly #columns = new WeakMap<Segment, Promise<ChunkColumns>>();
  readonly #open = new Set<Corpus>();
  /** A key starts with the corpus's number of files. */
  readonly #corpora: LRUCache<string, Promise<Corpus>>;
  /** Each repo's last listing, from which the next one is derived. */
  readonly #listings = new Map<string, Listing>();
  readonly #draftFiles = new WeakMap<IndexVersion, Promise<DraftFile[]>>();
  readonly #upstreams = new WeakMap<RepoRecord, Promise<(path: string) => Upstream>>();
  readonly #texts: LRUCache<DocKey, string>;
  readonly #definitions = new LRUCache<DocKey, Promise<Definition[]>>({ max: OUTLINES_KEPT });
  #inUse = '';

  /** With `isBounded`, it keeps nothing for each repo, so that its size does not grow with their number. */
  constructor(store: Store, { isBounded = false, corporaKept = CORPORA_KEPT } = {}) {
    const { bytes, characters, cutChunks } = isBounded ? BOUNDED : WHOLE;
    this.#store = store;
    this.#isBounded = isBounded;
    this.blocks = new BlockCache(store, bytes);
    this.snapshots = new Snapshots(store);
    this.catalog = new (isBounded ? BoundedCatalog : Catalog)(store, this.blocks.reader(), this.snapshots);
    this.passages = new LRUCache({ max: cutChunks });
    this.#texts = new LRUCache({ maxSize: characters, sizeCalculation: (text) => text.length + 1 });
    this.#corpora = new LRUCache({
      maxSize: isBounded ? BOUNDED.files : corporaKept,
      sizeCalculation: (_, key) => (isBounded ? Math.min(BOUNDED.files, Number.parseInt(key, 10) + 1) : 1),
      dispose: (opening) =>
        void opening.then(
          (corpus) => this.#open.delete(corpus),
          () => {},
        ),
    });
  }

  /** Evicts everything that these repos no longer use, and returns their segments. No search may be running. */
  keepOnly(repos: readonly RepoRecord[]): Set<SegmentId> {
    const versions = repos.flatMap((repo) =>
      [repo, withDraft(repo)].flatMap((one) => this.#searchedVersion(one) ?? []),
    );
    const used = new Set(versions.flatMap(({ segments }) => segments));
    const snapshots = new Set([...versions, ...repos.map(({ previous }) => previous)].map((one) => one?.snapshot));
    const inUse = [...used, ...snapshots, ...repos.map(({ id }) => id)].join();
    if (inUse === this.#inUse) return used;
    this.#inUse = inUse;
    this.catalog.keepOnly(used);
    this.snapshots.keepOnly(snapshots);
    // With many repos, one is always changing, so the corpora stay cached: the others' are still valid.
    if (this.#isBounded) return used;
    this.#corpora.clear();
    this.#open.clear();
    for (const repoId of this.#listings.keys())
      if (!repos.some(({ id }) => id === repoId)) this.#listings.delete(repoId);
    return used;
  }

  readonly isOpen = (corpus: Corpus): boolean => this.#open.has(corpus);

  corpusOf(repos: readonly RepoRecord[], reader = this.blocks.reader()): Promise<Corpus> {
    return shared(this.#corpora, `${countFiles(repos)} ${JSON.stringify(this.#versionsOf(repos))}`, async () => {
      const { parts, wanted } = await this.contentsOf(repos, reader);
      const corpus = new Corpus(parts, wanted);
      if (!this.#isBounded) this.#open.add(corpus);
      return corpus;
    });
  }

  async contentsOf(repos: readonly RepoRecord[], reader = this.blocks.reader()): Promise<Contents> {
    const versions = this.#versionsOf(repos);
    const open = async (id: SegmentId): Promise<Contents['parts'][number]> => {
      const segment = await this.catalog.open(id, reader);
      return { segment, columns: await shared(this.#columns, segment, () => reader.columns(segment)) };
    };
    const [parts, snapshots] = await Promise.all([
      Promise.all([...new Set(versions.flatMap(({ segments }) => segments))].map(open)),
      Promise.all(versions.map((version) => this.snapshots.get(version))),
    ]);
    const locate = this.catalog.locator(parts.map(({ segment }) => segment));
    const wanted: WantedFile[] = [];
    versions.forEach(({ repoId, recipe, isDraft }, i) => {
      const listing = Listing.of(snapshots[i].tree, recipe, this.#listings.get(repoId));
      if (!this.#isBounded) this.#listings.set(repoId, listing);
      for (const listed of listing.files()) {
        const doc = locate(listed.key) ?? (isDraft ? locate(textKeyOf(listed.key, repoId)) : undefined);
        if (!doc && !isDraft) throw damaged();
        if (doc && !doc.skip) wanted.push({ repoId, listed, doc });
      }
    });
    return { parts, wanted };
  }

  /** Lists the files of a draft, each with the doc that it has so far. */
  draftFiles({ id, draft }: RepoRecord): Promise<DraftFile[]> {
    if (!draft) return Promise.resolve([]);
    return shared(this.#draftFiles, draft, async () => {
      const [{ tree }, segments] = await Promise.all([
        this.snapshots.get(draft),
        Promise.all(draft.segments.map((segment) => this.catalog.open(segment))),
      ]);
      const listing = Listing.of(tree, draft.recipe, this.#listings.get(id));
      this.#listings.set(id, listing);
      const locate = this.catalog.locator(segments);
      return listing
        .files()
        .map((listed) => ({ listed, doc: locate(listed.key) ?? locate(textKeyOf(listed.key, id)) }));
    });
  }

  /** The paths among these that a running build has still to parse. */
  async unparsed(repo: RepoRecord, isAsked: (path: string) => boolean): Promise<string[]> {
    const files = isDrafted(repo) ? await this.draftFiles(repo) : [];
    return files.flatMap(({ listed, doc }) => (isAsked(listed.path) && !isParsed(doc) ? listed.path : []));
  }

  /** The paths that the searched version leaves out. A draft's snapshot lacks those that are skipped for their content. */
  async skipped(repo: RepoRecord): Promise<SkippedPath[]> {
    const version = this.#searchedVersion(repo);
    const { skipped = [] } = version ? await this.snapshots.get(version) : {};
    if (repo.index || !version) return skipped;
    const files = await this.draftFiles(repo);
    return skipped.concat(
      files.flatMap(({ listed, doc }) => (doc?.skip ? { path: listed.path, reason: doc.skip } : [])),
    );
  }

  /** Lists the searched version's files that cannot be searched. */
  async unread(repo: RepoRecord): Promise<SkippedPath[]> {
    return repo.index ? this.snapshots.unread(repo.index) : unreadIn({ skipped: await this.skipped(repo) });
  }

  #versionsOf(repos: readonly RepoRecord[]): (IndexVersion & { repoId: string; isDraft: boolean })[] {
    return repos.flatMap((repo) => {
      const { snapshot, gates, segments, recipe } = this.#searchedVersion(repo) ?? {};
      return snapshot && segments && recipe
        ? { repoId: repo.id, isDraft: !repo.index, snapshot, gates, segments, recipe }
        : [];
    });
  }

  /** During a first build, a search covers what is stored so far. An external index does not have that yet. */
  #searchedVersion({ index, draft }: RepoRecord): IndexVersion | null {
    return index ?? (this.#isBounded ? null : draft);
  }

  /** Finds the repos that have lost records. One whose pointer has moved is not damaged: its old data was collected. */
  async damagedAmong(repos: readonly RepoRecord[]): Promise<RepoRecord[]> {
    const stored = new Set(await this.#store.keys('segmentFiles'));
    const found: RepoRecord[] = [];
    for (const repo of repos) {
      const corpus = await this.corpusOf([repo]).catch(unlessDamaged);
      if (corpus?.parts.every(({ segment }) => stored.has(segment.id))) continue;
      const now = await this.#store.get('repos', repo.id);
      if (JSON.stringify(now && this.#searchedVersion(now)) === JSON.stringify(this.#searchedVersion(repo)))
        found.push(repo);
    }
    return found;
  }

  async texts(docs: readonly StoredDoc[], reader = this.blocks.reader()): Promise<string[]> {
    const found = new Map(docs.map((doc) => [doc, this.#texts.get(doc.key)]));
    const read = async (doc: StoredDoc): Promise<void> => {
      const text = await reader.text(doc);
      found.set(doc, text);
      this.#texts.set(doc.key, text);
    };
    await Promise.all([...found.keys()].filter((doc) => found.get(doc) === undefined).map(read));
    return docs.map((doc) => found.get(doc) as string);
  }

  excerpt(doc: StoredDoc, start: number, end: number, reader: SegmentReader): Promise<string> | string {
    return this.#texts.get(doc.key)?.slice(start, end) ?? reader.excerpt(doc, start, end);
  }

  definitions(docs: readonly StoredDoc[], reader = this.blocks.reader()): Promise<Definition[][]> {
    const read = async (doc: StoredDoc): Promise<Definition[]> => (await reader.outline(doc)).definitions;
    return Promise.all(docs.map((doc) => shared(this.#definitions, doc.key, () => read(doc))));
  }

  upstreamOf(repo: RepoRecord): Promise<(path: string) => Upstream> {
    return remembered(this.#upstreams, repo, async () =>
      upstreamLookup(repo, repo.check?.changedFiles === 0 ? undefined : await this.#store.get('missing', repo.id)),
    );
  }

  /** A folder's uncommitted files, or else what the last update changed. */
  async changedPaths(repo: RepoRecord): Promise<Set<string>> {
    const [version, { previous }] = [this.#searchedVersion(repo), repo];
    if (!version) return new Set();
    const now = await this.snapshots.get(version);
    const before = now.uncommitted ? undefined : previous && (await this.snapshots.get(previous));
    const { added, modified } = now.uncommitted ?? diffSnapshots(before ?? now, now).files;
    return new Set([...added, ...modified]);
  }

  /** Preloads the kinds of section that fit in the cache, in small steps so that searches can run in between. */
  async readAhead({ parts, docs, liveChunks }: Corpus): Promise<void> {
    const reader = this.blocks.reader();
    const readIfAllFit = async (sections: Section[], budget: number): Promise<void> => {
      const wanted = sections.flatMap((name) =>
        parts.map(({ segment }) => ({ segment, name, length: segment.contents[name].length })),
      );
      if (sum(wanted.map(({ length }) => length)) > 0.9 * budget) return;
      for (const { segment, name, length } of wanted)
        for (let at = 0; at < length; at += READ_AHEAD.bytes)
          await reader.section(segment, name, at, Math.min(length, at + READ_AHEAD.bytes));
    };
    await readIfAllFit(['terms'], this.blocks.budgets.terms);
    await readIfAllFit(['texts', 'outlines', 'trigrams', 'names'], this.blocks.budgets.rest);
    if (liveChunks * TARGET_CHUNK > 0.8 * this.#texts.maxSize || docs.length > OUTLINES_KEPT) return;
    for (const group of inGroupsOf(
      READ_AHEAD.docs,
      docs.map(({ doc }) => doc),
    ))
      await Promise.all([this.texts(group, reader), this.definitions(group, reader), sleep(0)]);
  }
}
