/** The build's side of a want: it finds the files that a question touches, and has them analysed before all others. */
import pMap from 'p-map';
import { groupBy } from '../../core/collections';
import { hasCode } from '../../core/errors';
import { docsHolding } from '../../core/ngram/trigrams';
import { compareText } from '../../core/paths';
import { conditionsIn, type Expression, evaluate } from '../../core/query/expression';
import { isAnything, type Mention } from '../../core/query/mention';
import type { Stage } from '../../core/segment/segment';
import { batchesOf } from '../build/batches';
import { bytesOf, type DocQueue, type QueuedFile } from '../build/doc-queue';
import type { BuildJob } from '../build/job';
import type { Needs } from '../context';
import { testByPath } from '../search/scope';
import { keyOfWant, type MentionWant, type Want } from './want';

/** A worker takes some tens of milliseconds to look through this much. */
const SCAN_BATCH = { bytes: 12_000_000, files: 1000 };

type Context = Needs<'bus' | 'repos' | 'reader' | 'analysers'>;

export interface Listing {
  id: string;
  /** The files that had no doc when the source was listed. */
  files: QueuedFile[];
  queue: DocQueue;
  hasTextStage: boolean;
  /** False for a source where each read is a download. */
  isReadOnDemand: boolean;
  onAsked(): void;
  /** Ends the work on this listing with an error. */
  fail(error: unknown): void;
}

/** Returns how to stop. A want that is left unmet is met by the stage that covers all files. */
export function meetWants(context: Context, job: BuildJob, listing: Listing): () => void {
  const asking = new Map<string, AbortController>();
  const stop = context.bus.listen((event) => {
    if (event.type === 'unwanted') asking.get(event.id)?.abort();
    if (event.type !== 'wanted' || event.listing !== listing.id) return;
    listing.onAsked();
    const controller = new AbortController();
    asking.set(event.id, controller);
    meet(context, job, listing, event.wants as Want[], controller.signal)
      .catch((error: unknown) => controller.signal.aborted || hasCode(error, 'storage-damaged') || listing.fail(error))
      .finally(() => asking.delete(event.id));
  });
  return () => {
    stop();
    for (const controller of asking.values()) controller.abort();
  };
}

async function meet(
  context: Context,
  job: BuildJob,
  listing: Listing,
  wants: readonly Want[],
  signal: AbortSignal,
): Promise<void> {
  const { files, queue, hasTextStage, isReadOnDemand } = listing;
  const met: Want[] = [];
  const advance = (some: readonly QueuedFile[], stage: Stage): Promise<void> =>
    queue.advance(some, hasTextStage ? stage : 'syntax', { signal, isUrgent: true });

  for (const want of wants) {
    if (want.kind === 'listing') await job.confirmListing(want);
    else if (want.kind === 'files' && isReadOnDemand) {
      const paths = new Set(want.paths);
      await advance(
        files.filter((file) => file.paths.some((path) => paths.has(path))),
        'syntax',
      );
    } else continue;
    met.push(want);
  }

  const mentions = isReadOnDemand ? wants.filter((want) => want.kind === 'mention') : [];
  for (const alike of groupBy(mentions, ({ mention: _, ...rest }) => JSON.stringify(rest)).values()) {
    const [{ stage, within, mostBytes = Number.POSITIVE_INFINITY }] = alike;
    const isInScope = within ? pathTest(within) : () => true;
    const candidates = files.filter((file) => !queue.has(file, stage) && file.paths.some(isInScope));
    const sought = alike.map(({ mention }) => mention);
    const { found, isAll } = await filesMentioning(context, queue, candidates, sought, { mostBytes, signal });
    if (isAll || stage === 'text') await advance(found, stage);
    met.push(...alike, ...(isAll ? alike.map(unbounded) : []));
  }

  if (met.length === 0) return;
  await context.repos.edit(job.repoId, ({ draft }) => {
    if (draft?.running?.listing === listing.id) draft.running.met.push(...new Set(met.map(keyOfWant)));
  });
}

const unbounded = ({ mostBytes: _, ...want }: MentionWant): Want => want;

/** A script's language can come from its content, so `lang:` rules out no path. */
function pathTest(within: Expression): (path: string) => boolean {
  const tests = new Map(
    conditionsIn(within).map((one) => [one, one.name === 'text' || one.name === 'lang' ? undefined : testByPath(one)]),
  );
  return (path) => evaluate(within, (condition) => tests.get(condition)?.(path)) !== false;
}

/** Looks through the files in the order of their paths, and stops once those that it has found are too large. */
async function filesMentioning(
  context: Context,
  queue: DocQueue,
  files: readonly QueuedFile[],
  mentions: readonly Mention[],
  { mostBytes, signal }: { mostBytes: number; signal: AbortSignal },
): Promise<{ found: QueuedFile[]; isAll: boolean }> {
  const possible = await possibleMentions(context, queue, files, mentions);
  const candidates = files.filter((file) => possible.has(file)).sort((a, b) => compareText(a.path, b.path));
  const found: QueuedFile[] = [];
  let bytes = 0;
  const scan = async (batch: QueuedFile[]): Promise<void> => {
    if (bytes > mostBytes) return;
    const having = mentions.some(isAnything)
      ? batch
      : await queue.find(
          batch,
          mentions,
          batch.map((file) => possible.get(file) as number[]),
        );
    found.push(...having);
    bytes += bytesOf(having);
  };
  const batches = batchesOf(candidates, () => SCAN_BATCH);
  await pMap(batches, scan, { concurrency: 2 * context.analysers.size, signal });
  return { found, isAll: bytes <= mostBytes };
}

/** For each file that may have one of the mentions, the numbers of those that its trigrams, if it has any, allow. */
async function possibleMentions(
  { reader }: Context,
  queue: DocQueue,
  files: readonly QueuedFile[],
  mentions: readonly Mention[],
): Promise<Map<QueuedFile, number[]>> {
  const possible = new Map<QueuedFile, number[]>();
  const all = [...mentions.keys()];
  // The queue's docs can change while the trigrams are read.
  const withDocs = files.map((file) => ({ file, doc: queue.textDocOf(file) }));
  for (const [segment, held] of groupBy(withDocs, ({ doc }) => doc?.segment)) {
    if (!segment) {
      for (const { file } of held) possible.set(file, all);
      continue;
    }
    const holders = await pMap(
      mentions,
      ({ literals }) => docsHolding(literals, (key) => reader.list(segment, 'trigrams', key)),
      { concurrency: 8 },
    );
    const sets = holders.map((ordinals) => ordinals && new Set(ordinals));
    for (const { file, doc } of held) {
      const allowed = all.filter((i) => sets[i]?.has(doc?.ordinal ?? -1) ?? true);
      if (allowed.length > 0) possible.set(file, allowed);
    }
  }
  return possible;
}
