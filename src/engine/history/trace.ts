/** What history says about a trace's frames: which lines they were on, and when those last changed. */
import { groupBy } from '../../core/collections';
import { TidemarkError } from '../../core/errors';
import { sharedEnd } from '../../core/paste/frame-paths';
import { type FileHistory, type PastLine, pastLines } from '../../core/paste/trace-version';
import { parseQuery } from '../../core/query/query';
import type { Frame, SearchParams } from '../api';
import type { CallContext } from '../handlers/context';
import { askHistory } from './ask-history';
import { blameFile } from './log';
import { indexedCommit, indexedText, indexOf, inRepository, type OpenedHistory } from './revisions';

const MOST = { files: 12, versions: 100 };
/** The right line is worth a longer wait than its date, and a caller that asks for history waits longest. */
const PATIENCE_MS = { pastLines: 3000, lastChanges: 800, asked: 30_000 };

type Placed = { frame: Frame; at: number };

/**
 * Runs `use` on the frames of each repo whose history needs no first download, file by file. The frames stand without
 * history, so it gives up quietly if that cannot be read in time.
 */
async function withHistoryAtHand(
  context: CallContext,
  frames: readonly Frame[],
  ms: number,
  { withHistory, signal: given }: SearchParams,
  use: (opened: OpenedHistory, files: [path: string, frames: Placed[]][]) => Promise<void>,
): Promise<void> {
  const signal = AbortSignal.any([
    AbortSignal.timeout(withHistory ? PATIENCE_MS.asked : ms),
    ...(given ? [given] : []),
  ]);
  const placed = frames.flatMap((frame, at) => (frame.repoId ? { frame, at } : []));
  for (const [repoId, inRepo] of groupBy(placed, ({ frame }) => frame.repoId as string)) {
    const repo = await context.repos.get(repoId);
    if (!repo.index?.commit || repo.awaitsConsent || !(await context.sources.holdsHistory(repo))) continue;
    const files = [...groupBy(inRepo, ({ frame }) => frame.path as string)].slice(0, MOST.files);
    await askHistory(context, repoId, signal, (opened) => use(opened, files)).catch((error: unknown) => {
      given?.throwIfAborted();
      if (!signal.aborted && !(error instanceof TidemarkError)) throw error;
    });
  }
}

/** `frames` are those that a search for `typed` has found. Gives one entry for each. */
export async function pastLinesOf(
  context: CallContext,
  typed: string,
  params: SearchParams,
  frames: readonly Frame[],
): Promise<(PastLine | undefined)[]> {
  const printed = parseQuery(typed, params.readAs).paste?.frames ?? [];
  const found = frames.map((): PastLine | undefined => undefined);
  const asTraced = frames.map((frame) => ({ ...frame, path: frame.tracedPath ?? frame.path }));
  await withHistoryAtHand(context, asTraced, PATIENCE_MS.pastLines, params, async ({ history, repo }, files) => {
    const histories: (FileHistory & { own: Placed[] })[] = [];
    for (const [path, all] of files) {
      const own = all.filter(({ at }) => printed[at].line && sharedEnd(printed[at].path ?? '', path) > 0);
      const indexed = own.length > 0 ? await indexedText(context, indexOf(repo), path) : undefined;
      if (indexed === undefined) continue;
      const following = { purpose: 'log', limit: MOST.versions } as const;
      const { items } = await history.versions(indexedCommit(repo), inRepository(history, path), following);
      await history.fetch(items.flatMap(({ blob }) => blob ?? []));
      const versions = [];
      for (const { blob, commit } of items)
        versions.push({ time: commit.time, text: (blob && (await history.read(blob))?.text) ?? '' });
      histories.push({ own, frames: own.map(({ at }) => printed[at]), indexed, versions });
    }
    for (const [i, lines] of pastLines(histories).entries())
      for (const [n, { at }] of histories[i].own.entries()) found[at] = lines[n];
  });
  return found;
}

export async function withLastChanges(
  context: CallContext,
  given: readonly Frame[],
  params: SearchParams,
): Promise<Frame[]> {
  const frames = [...given];
  await withHistoryAtHand(context, frames, PATIENCE_MS.lastChanges, params, async (opened, files) => {
    for (const [path, inFile] of files) {
      const ranges = await blameFile(context, opened, path, undefined);
      for (const { frame, at } of inFile) {
        const range = ranges.find(({ endLine }) => (frame.line ?? 0) <= endLine);
        // Where the known history stops, the line may be older than that commit.
        if (range?.commit && !range.cut) frames[at] = { ...frame, lastChange: range.commit };
      }
    }
  });
  return frames;
}
