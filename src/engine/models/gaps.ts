/** Finds the texts that a model has not embedded yet, and embeds them. */
import type { ChosenModel } from '../../core/models/choice';
import type { ModelWork } from '../api';
import type { Needs } from '../context';
import type { Embedder } from '../ports';
import type { LiveIndex } from '../storage/records';
import { type WantedText, wantedTexts } from './wanted';

interface Gaps {
  total: number;
  lacking: [key: string, WantedText][];
}

export async function gaps(
  context: Needs<'store' | 'catalog' | 'reader'>,
  index: LiveIndex,
  model: ChosenModel,
): Promise<Gaps> {
  const [wanted, made] = [await wantedTexts(context, index, model), new Set(await context.store.keys('cards'))];
  return { total: wanted.size, lacking: [...wanted].filter(([key]) => !made.has(key)) };
}

interface EmbedOptions {
  embedder: Embedder;
  signal?: AbortSignal;
  /** Runs before each batch is sent. It can stop the work by throwing or by aborting `signal`. */
  beforeBatch(): Promise<void>;
  report(work: ModelWork): Promise<unknown>;
}

export async function embedGaps(
  { store, reader }: Needs<'store' | 'reader'>,
  { total, lacking }: Gaps,
  { embedder, signal, beforeBatch, report }: EmbedOptions,
): Promise<void> {
  let work: ModelWork = { done: total - lacking.length, total };
  // The first batch includes loading the model, so the rate is measured from its end.
  let paced: { at: number; done: number } | undefined;
  if (lacking.length > 0) await report(work);
  while (lacking.length > 0) {
    await beforeBatch();
    signal?.throwIfAborted();
    const batch = lacking.splice(0, embedder.batchSize);
    const texts = await Promise.all(batch.map(([, { read }]) => read(reader)));
    const onWait = (waitingUntil: number): void => void report({ ...work, waitingUntil }).catch(() => {});
    const vectors = await embedder.embed(texts, 'document', { signal, onWait });
    const done = work.done + batch.length;
    paced ??= { at: Date.now(), done };
    work = {
      done,
      total,
      secondsLeft:
        done > paced.done ? (lacking.length * (Date.now() - paced.at)) / 1000 / (done - paced.done) : undefined,
    };
    await store.write(batch.map(([key], i) => ({ table: 'cards', key, value: vectors[i] })));
    await report(work);
  }
}
