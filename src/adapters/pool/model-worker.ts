import type { Remote } from 'comlink';
import { isRemote, type LocalModel } from '../../core/models/choice';
import type { Vector } from '../../core/vector/vectors';
import type { Models, SentenceModel, TextRole } from '../../engine/ports';
import { type Spawn, WorkerLink } from '../../threads/worker-link';
import { RemoteEmbedder } from '../providers/remote-embedder';

export interface ModelWorker extends SentenceModel {
  embedWith(model: LocalModel, texts: string[], role: TextRole): Promise<Vector[]>;
}

type Call = <T>(use: (worker: Remote<ModelWorker>) => Promise<T>) => Promise<T>;

export const MODEL_IDLE_MS = 30_000;
const BATCH_SIZE = { onnx: 8, model2vec: 512 };

/** With `stopAfterMs`, the worker is stopped to free its memory once it has been idle that long. */
function stoppingWhenIdle(spawn: Spawn, stopAfterMs: number | undefined): Call {
  const link = new WorkerLink<ModelWorker>(spawn);
  let calls = 0;
  let idleTimer: ReturnType<typeof setTimeout> | undefined;
  return async (use) => {
    clearTimeout(idleTimer);
    calls++;
    try {
      return await link.call(use);
    } finally {
      if (--calls === 0 && stopAfterMs) idleTimer = setTimeout(() => link.stop(), stopAfterMs);
    }
  };
}

/** Runs the built-in model in one worker. A second would embed cards twice as fast, but take 200 MB more. */
export function modelInWorker(spawn: Spawn, stopAfterMs?: number): SentenceModel {
  const call = stoppingWhenIdle(spawn, stopAfterMs);
  return { embed: (text) => call((worker) => worker.embed(text)) };
}

/** User-chosen models run in a separate worker from the built-in one, since they may need another ONNX runtime. */
export function chosenModels(spawn: Spawn, stopAfterMs?: number): Models {
  const call = stoppingWhenIdle(spawn, stopAfterMs);
  return (model, key) =>
    isRemote(model)
      ? new RemoteEmbedder(model, key)
      : {
          batchSize: BATCH_SIZE[model.provider],
          embed: (texts, role) => call((worker) => worker.embedWith(model, texts, role)),
        };
}
