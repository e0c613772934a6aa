/** The views of the repos that were searched last, within a budget of memory, and what their snapshots say. */
import { LRUCache } from 'lru-cache';
import { remembered, sum } from '../../core/collections';
import type { RepoPath } from '../../core/paths';
import { Corpus } from '../../core/rank/corpus';
import type { SegmentReader, StoredDoc } from '../../core/segment/reader';
import { isTextKey, type SegmentId, textKeyOf } from '../../core/segment/segment';
import { diffSnapshots, type SkippedPath } from '../../core/snapshot/snapshot';
import { unreadIn } from '../../core/snapshot/unread';
import { IndexView } from '../../core/view/index-view';
import { OpenSegment } from '../../core/view/open-segment';
import type { Upstream } from '../api';
import { upstreamLookup } from '../freshness/describe';
import type { SearchPorts, Store } from '../ports';
import { isDrafted } from '../stages/lacks';
import { Catalog } from '../storage/catalog';
import { damaged, unlessDamaged } from '../storage/read';
import type { IndexVersion, RepoRecord } from '../storage/records';
import { Snapshots } from '../storage/snapshots';
import { WeakCache } from '../storage/weak-cache';

/** This holds the largest repo that can be indexed. */
const VIEW_BYTES = 768 * 2 ** 20;
const USUAL_BYTES = { file: 800, chunk: 100 };

export const isParsed = (doc: StoredDoc | undefined): boolean =>
  doc !== undefined && (!isTextKey(doc.key) || doc.skip !== undefined);

/** During a first build, a search covers what is stored so far. */
const versionOf = ({ index, draft }: RepoRecord): IndexVersion | null => index ?? draft;

/** The last view of a repo's index or draft, as clients with the same patterns see it. */
interface Slot {
  repoId: string;
  isDraft: boolean;
  /** The version that `opening` is of. */
  key: string;
  opening: Promise<IndexView>;
  view?: IndexView;
}

export class IndexViews {
  readonly snapshots: Snapshots;
  readonly catalog: Catalog;
  readonly #store: Store;
  readonly #viewBytes: number;
  readonly #reader: SegmentReader;
  readonly #onUnused: (id: SegmentId, size: number) => void;
  readonly #slots: LRUCache<string, Slot>;
  readonly #segments = new WeakCache<SegmentId, OpenSegment>();
  readonly #upstreams = new WeakMap<RepoRecord, Promise<(path: string) => Upstream>>();

  /** `onUnused` is told of a segment that a repo's view has lost, so that what is cached of it can go. */
  constructor(
    { store, viewBytes = VIEW_BYTES }: Pick<SearchPorts, 'store' | 'viewBytes'>,
    reader: SegmentReader,
    onUnused: (id: SegmentId, size: number) => void = () => {},
  ) {
    this.#store = store;
    this.#viewBytes = viewBytes;
    this.#reader = reader;
    this.#onUnused = onUnused;
    this.snapshots = new Snapshots(store);
    this.catalog = new Catalog(store, reader, this.snapshots);
    this.#slots = new LRUCache({
      maxSize: viewBytes,
      sizeCalculation: ({ view }) => Math.min(viewBytes, 1 + (view?.bytes ?? 0)),
    });
  }

  /** A search holds its views for as long as it runs, whatever happens to the repos meanwhile. */
  async corpusOf(repos: readonly RepoRecord[], reader = this.#reader): Promise<Corpus> {
    const searched = repos.filter(versionOf);
    const views = await Promise.all(searched.map((repo) => this.of(repo, reader)));
    return new Corpus(new Map(views.map((view, i) => [searched[i].id, view as IndexView])));
  }

  /** Undefined if nothing of the repo is stored yet. Rejects with 'storage-damaged' if a part of its index is lost. */
  async of(repo: RepoRecord, reader = this.#reader): Promise<IndexView | undefined> {
    const version = versionOf(repo);
    if (!version) return undefined;
    const { snapshot, gates, segments, recipe } = version;
    const [repoId, isDraft] = [repo.id, !repo.index];
    const name = JSON.stringify([repoId, isDraft, gates?.map(({ scope }) => scope)]);
    const key = JSON.stringify([snapshot, gates, segments, recipe]);
    let slot = this.#slots.get(name);
    if (slot?.key !== key) {
      const last = slot ?? this.#slots.find((other) => other.repoId === repoId);
      slot = { repoId, isDraft, key, opening: this.#open(repo, version, last, reader), view: slot?.view };
      this.#slots.set(name, slot);
    }
    try {
      const view = await slot.opening;
      if (this.#slots.peek(name)?.opening !== slot.opening) return view;
      if (slot.view !== view) this.#retire(slot.view, segments);
      // Setting it again counts the vectors that have been loaded since.
      this.#slots.set(name, { ...slot, view });
      return view;
    } catch (error) {
      if (this.#slots.peek(name)?.opening === slot.opening) this.#slots.delete(name);
      throw error;
    }
  }

  /** Whether these repos' views would all stay in memory, with their vectors. */
  haveRoomFor(repos: readonly RepoRecord[]): boolean {
    const sizes = repos.map(
      ({ index }) => USUAL_BYTES.file * (index?.files ?? 0) + USUAL_BYTES.chunk * (index?.chunks ?? 0),
    );
    return sum(sizes) <= this.#viewBytes;
  }

  /** Drops the views of removed repos and of ended drafts. */
  prune(repos: readonly RepoRecord[]): void {
    const byId = new Map(repos.map((repo) => [repo.id, repo]));
    for (const [name, { repoId, isDraft, view }] of [...this.#slots]) {
      const repo = byId.get(repoId);
      if (repo?.[isDraft ? 'draft' : 'index']) continue;
      this.#slots.delete(name);
      this.#retire(view, repo?.index?.segments ?? []);
    }
  }

  /** The paths among these that a running build has still to parse. */
  async unparsed(repo: RepoRecord, isAsked: (path: RepoPath) => boolean): Promise<RepoPath[]> {
    const files = isDrafted(repo) ? ((await this.of(repo))?.files(isAsked) ?? []) : [];
    return files.flatMap(({ path, doc }) => (isParsed(doc) ? [] : path)).sort();
  }

  /** The paths that the searched version leaves out. A draft's snapshot lacks those that are skipped for their content. */
  async skipped(repo: RepoRecord): Promise<SkippedPath[]> {
    const version = versionOf(repo);
    const { skipped = [] } = version ? await this.snapshots.get(version) : {};
    const { absent = [] } = repo.index ? {} : ((await this.of(repo)) ?? {});
    return skipped.concat(absent.flatMap(({ path, doc }) => (doc?.skip ? { path, reason: doc.skip } : [])));
  }

  /** Lists the searched version's files that cannot be searched. */
  async unread(repo: RepoRecord): Promise<SkippedPath[]> {
    return repo.index ? this.snapshots.unread(repo.id, repo.index) : unreadIn({ skipped: await this.skipped(repo) });
  }

  /** Finds the repos that have lost records. One whose pointer has moved is not damaged: its old data was collected. */
  async damagedAmong(repos: readonly RepoRecord[]): Promise<RepoRecord[]> {
    const stored = new Set(await this.#store.keys('segmentFiles'));
    const found: RepoRecord[] = [];
    for (const repo of repos) {
      const corpus = await this.corpusOf([repo]).catch(unlessDamaged);
      if (corpus?.parts.every(({ segment }) => stored.has(segment.id))) continue;
      const now = await this.#store.get('repos', repo.id);
      if (JSON.stringify(now && versionOf(now)) === JSON.stringify(versionOf(repo))) found.push(repo);
    }
    return found;
  }

  upstreamOf(repo: RepoRecord): Promise<(path: string) => Upstream> {
    return remembered(this.#upstreams, repo, async () =>
      upstreamLookup(repo, repo.check?.changedFiles === 0 ? undefined : await this.#store.get('missing', repo.id)),
    );
  }

  /** A folder's uncommitted files, or else what the last update changed. */
  async changedPaths(repo: RepoRecord): Promise<Set<string>> {
    const [version, { previous }] = [versionOf(repo), repo];
    if (!version) return new Set();
    const now = await this.snapshots.get(version);
    const before = now.uncommitted ? undefined : previous && (await this.snapshots.get(previous));
    const { added, modified } = now.uncommitted ?? diffSnapshots(before ?? now, now).files;
    return new Set([...added, ...modified]);
  }

  async #open(
    repo: RepoRecord,
    version: IndexVersion,
    last: Slot | undefined,
    reader: SegmentReader,
  ): Promise<IndexView> {
    const open = (id: SegmentId): Promise<OpenSegment> =>
      this.#segments.get(id, async () => {
        const segment = await this.catalog.open(id, reader);
        return new OpenSegment(segment, await reader.columns(segment));
      });
    const [segments, { tree }, before] = await Promise.all([
      Promise.all([...new Set(version.segments)].map(open)),
      this.snapshots.get(version),
      last?.opening.catch(() => undefined),
    ]);
    const ofDraft = !repo.index && { textKeyOf: (key: string) => textKeyOf(key, repo.id) };
    const view = new IndexView({ tree, recipe: version.recipe, segments, ...ofDraft }, before);
    if (repo.index && view.absent.some(({ doc }) => !doc)) throw damaged();
    return view;
  }

  #retire(view: IndexView | undefined, stillUsed: readonly SegmentId[]): void {
    const used = new Set(stillUsed);
    for (const { segment } of view?.version.segments ?? []) {
      if (used.has(segment.id)) continue;
      this.catalog.close(segment.id);
      this.#onUnused(segment.id, segment.size);
    }
  }
}
