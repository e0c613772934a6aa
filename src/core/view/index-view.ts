/** One version of a repo's index in memory: its segments, and which of their docs its snapshot uses under which paths. */
import { remembered, sum } from '../collections';
import type { RepoPath } from '../paths';
import type { StoredDoc } from '../segment/reader';
import { type DocKey, docKeyOf, type Recipe } from '../segment/segment';
import { type BlobId, EMPTY_TREE, forEachChange, type MerkleTree } from '../snapshot/merkle';
import { LiveSegment, type PathsByDoc } from './live-segment';
import type { OpenSegment } from './open-segment';

export interface ViewedVersion {
  tree: MerkleTree;
  recipe: Recipe;
  segments: readonly OpenSegment[];
  /** For a draft: the key of the doc that stands in for a file until it is parsed. */
  textKeyOf?(key: DocKey): DocKey;
}

export interface ViewFile {
  path: RepoPath;
  /** In a draft, a file has no doc until a stage has reached it. */
  doc: StoredDoc | undefined;
}

type PathsByKey = Map<DocKey, RepoPath[]>;

export class IndexView {
  readonly version: ViewedVersion;
  readonly parts: LiveSegment[];
  /** The files that cannot be searched: they have no doc, or one that is skipped for its content. */
  readonly absent: ViewFile[] = [];
  #usualDepth: number | undefined;

  /** With `before`, the time follows what has changed since, and the segments without a change are shared with it. */
  constructor(version: ViewedVersion, before?: IndexView) {
    const { tree, recipe, segments, textKeyOf } = version;
    this.version = version;
    const earlier = new Map(before?.parts.map((part) => [part.open, part]));
    // Any file of a draft can have got another doc, so a draft is listed afresh.
    const isComparable =
      before?.version.recipe === recipe && before.absent.length === 0 && !before.version.textKeyOf && !textKeyOf;
    const base = isComparable ? earlier : new Map<OpenSegment, LiveSegment>();
    const edits = new Map<OpenSegment, PathsByDoc>();
    const editOf = (open: OpenSegment): PathsByDoc => remembered(edits, open, () => base.get(open)?.pathsByDoc() ?? []);

    const [gone, wanted]: PathsByKey[] = [new Map(), new Map()];
    const note = (paths: PathsByKey, path: RepoPath, blob: BlobId | undefined): unknown =>
      blob && remembered(paths, docKeyOf({ path, blob }, recipe), () => []).push(path);
    forEachChange(isComparable ? before.version.tree : EMPTY_TREE, tree, (path, oldBlob, newBlob) => {
      note(gone, path, oldBlob);
      note(wanted, path, newBlob);
    });

    const current = new Set(segments);
    for (const [open, { isLive }] of base) {
      for (const { key, ordinal } of open.docsAmong(gone).filter(({ ordinal }) => isLive[ordinal])) {
        const removed = new Set(gone.get(key));
        editOf(open)[ordinal] = editOf(open)[ordinal]?.filter((path) => !removed.has(path));
      }
      // The docs of a segment that has been merged are found again in another.
      if (current.has(open)) continue;
      editOf(open).forEach((paths, ordinal) => {
        for (const path of paths ?? []) remembered(wanted, open.segment.docs[ordinal].key, () => []).push(path);
      });
    }

    const place = (paths: PathsByKey, takes: (open: OpenSegment, doc: StoredDoc) => unknown): void => {
      for (const open of segments)
        for (const doc of open.docsAmong(paths)) {
          const added = paths.get(doc.key);
          if (!added || !takes(open, doc)) continue;
          paths.delete(doc.key);
          if (doc.skip) for (const path of added) this.absent.push({ path, doc });
          else editOf(open)[doc.ordinal] = (editOf(open)[doc.ordinal]?.concat(added) ?? added).sort();
        }
    };
    // Several segments can have a doc. Its live copy comes first, so that the statistics count it once.
    if (base.size > 0) place(wanted, (open, { ordinal }) => base.get(open)?.isLive[ordinal]);
    place(wanted, (_, doc) => !doc.isUnsearchable);
    const left: PathsByKey = textKeyOf ? new Map([...wanted].map(([key, paths]) => [textKeyOf(key), paths])) : wanted;
    if (textKeyOf) place(left, () => true);
    for (const paths of left.values()) for (const path of paths) this.absent.push({ path, doc: undefined });

    this.parts = segments.flatMap((open) => {
      const [edit, last] = [edits.get(open), earlier.get(open)];
      const part = edit ? new LiveSegment(open, edit) : base.get(open);
      if (!part?.paths.length) return [];
      return edit && last?.hasSameFiles(part) ? last : part;
    });
  }

  get bytes(): number {
    return sum(this.parts.map(({ bytes }) => bytes));
  }

  /** The median depth of its source files. */
  get usualDepth(): number {
    if (this.#usualDepth !== undefined) return this.#usualDepth;
    const counts = this.parts.map(({ kinds }) => kinds.sourcesByDepth);
    const deepest = counts.reduce((most, { length }) => Math.max(most, length), 0);
    const totals = Array.from({ length: deepest }, (_, depth) => sum(counts.map((each) => each[depth] ?? 0)));
    let before = sum(totals) >> 1;
    this.#usualDepth = Math.max(
      0,
      totals.findIndex((count) => {
        before -= count;
        return before < 0;
      }),
    );
    return this.#usualDepth;
  }

  /** Lists the files whose paths pass the test, the absent ones too, in no particular order. */
  files(isWanted: (path: RepoPath) => boolean = () => true): ViewFile[] {
    const found = this.absent.filter(({ path }) => isWanted(path));
    for (const { paths, docOfFile, open } of this.parts)
      paths.forEach((path, file) => {
        if (isWanted(path)) found.push({ path, doc: open.segment.docs[docOfFile[file]] });
      });
    return found;
  }
}
