/** Takes the files that have no doc through the stages, while questions are answered from the draft. */
import { TidemarkError } from '../../core/errors';
import type { Stage } from '../../core/segment/segment';
import { byteSize } from '../../core/wording';
import type { Progress } from '../api';
import type { Context, Needs } from '../context';
import type { Write } from '../ports';
import { meetWants } from '../stages/meet';
import { keyOfWant } from '../stages/want';
import type { IndexVersion, RepoRecord, RunningDraft } from '../storage/records';
import { inBuildOrder } from './batches';
import { bytesOf, type QueuedFile, type QueueSource } from './doc-queue';
import type { BuildJob } from './job';

/** A build of this much work takes about a second, and so a command does not wait for it. */
const LARGE = { bytes: 2_000_000, files: 500 };
/** A smaller build is over so soon that a text stage would only delay its end. */
const WITH_TEXT_STAGE = { bytes: 8_000_000, files: 4000 };
/** An index takes about this many bytes for each byte of text. */
const STORED_PER_BYTE = 1.8;

export interface StagedWork extends QueueSource {
  /** It has the segments of the files that need no work. */
  draft: IndexVersion;
  /** They store the draft's snapshot. */
  writes: Write[];
  /** Some of the source's files are left for a later build. */
  isPartial: boolean;
  /** Throws if the chunks that are known so far make the repo too large. */
  checkLimit(): void;
}

export async function runStages(context: Context, job: BuildJob, work: StagedWork): Promise<void> {
  const { repos, analysers, sizes = { large: LARGE, withTextStage: WITH_TEXT_STAGE } } = context;
  const { repoId, queue } = job;
  const files = inBuildOrder(work.files);
  const bytes = bytesOf(files);
  const exceeds = (size: typeof LARGE): boolean => bytes >= size.bytes || files.length >= size.files;
  const repo = await repos.get(repoId);
  const earlier = repo.draft?.running;
  const isLarge = exceeds(sizes.large) || Boolean(earlier?.isLarge);
  const answers = answersQuestions(context, job, repo, isLarge) && !work.isPartial;
  const hasTextStage = answers && (exceeds(sizes.withTextStage) || files.some((file) => queue.textDocOf(file)));
  if (isLarge) {
    analysers.warm(analysers.size);
    await requireRoom(context, bytesOf(files.filter((file) => !queue.has(file, 'text'))));
  }

  queue.use(work);
  const failed = new AbortController();
  const signal = AbortSignal.any([job.signal, job.listingSignal, failed.signal]);
  const running: RunningDraft = {
    listing: crypto.randomUUID(),
    done: 'listing',
    isLarge,
    hasTextStage,
    met: job.listedFor.map(keyOfWant),
  };
  const asked = new AbortController();
  const stopMeeting = meetWants(context, job, {
    id: running.listing,
    files,
    queue,
    hasTextStage,
    isReadOnDemand: !work.tree.expect,
    onAsked: () => asked.abort(),
    fail: (error) => failed.abort(error),
  });
  const run = async (stage: Stage, until = signal): Promise<void> => {
    const report = (): void => job.report(progressOf(job, files, stage, bytes));
    report();
    const onBatch = (): void => {
      if (stage === 'syntax') work.checkLimit();
      report();
    };
    await queue.advance(files, stage, { signal: until, onBatch });
    if (answers) await repos.edit(repoId, ({ draft }) => Object.assign(draft?.running ?? {}, { done: stage }));
  };
  try {
    await repos.edit(repoId, (repo, along) => {
      along.push(...work.writes);
      const segments = [...new Set([...work.draft.segments, ...queue.segments.map(({ id }) => id)])];
      repo.draft = { ...work.draft, segments, ...(answers && { running }) };
    });
    if (hasTextStage && job.defersTextStage() && job.listedFor.length === 0) {
      try {
        return await run('syntax', AbortSignal.any([signal, asked.signal]));
      } catch (error) {
        if (error !== asked.signal.reason) throw error;
      }
    }
    if (hasTextStage) await run('text');
    await run('syntax');
  } finally {
    stopMeeting();
  }
}

/**
 * An index goes on answering during a small update, and while its own state is analysed again. On a team's server it
 * always does, so that no client can steer a build.
 */
function answersQuestions(
  { server }: Needs<'server'>,
  { patternsOnly }: BuildJob,
  { index, redo }: RepoRecord,
  isLarge: boolean,
): boolean {
  return !server && (!index || (isLarge && !patternsOnly && redo !== 'all'));
}

function progressOf({ queue }: BuildJob, files: readonly QueuedFile[], stage: Stage, bytes: number): Progress {
  const done = queue.done(stage);
  const share = done.bytes / Math.max(1, bytes);
  return { phase: stage === 'text' ? 'reading' : 'indexing', done: done.files, total: files.length, share };
}

async function requireRoom({ freeBytes }: Needs<'freeBytes'>, textBytes: number): Promise<void> {
  const [needed, free] = [STORED_PER_BYTE * textBytes, await freeBytes?.()];
  if (free === undefined || free >= needed) return;
  throw new TidemarkError(
    'storage-full',
    `This index needs about ${byteSize(needed)} of storage, and ${byteSize(Math.max(0, free))} is free. Free some space, remove a repo, or index a sub-folder.`,
  );
}
