/** One copy of each model serves both indexing and queries. A query waits for one text at most. */
import type { Remote } from 'comlink';
import type { LocalModel } from '../core/models/choice';
import type { Vector } from '../core/vector/vectors';
import type { SentenceModel, TextRole } from '../engine/ports';
import { type Spawn, WorkerLink } from './worker-link';

export interface ModelWorker extends SentenceModel {
  embedWith(model: LocalModel, texts: string[], role: TextRole): Promise<Vector[]>;
}

export interface SharedModels extends Pick<ModelWorker, 'embedWith'> {
  embed(text: string, role: TextRole): Promise<Vector>;
}

/** A worker is stopped once it has had no text of either kind for this long. It takes a second to load again. */
const IDLE_MS: Record<TextRole, number> = { document: 30_000, query: 10 * 60_000 };

class ModelQueue {
  readonly #link: WorkerLink<ModelWorker>;
  readonly #waiting: Record<TextRole, (() => void)[]> = { query: [], document: [] };
  #isBusy = false;
  #stopAt = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(spawn: Spawn) {
    this.#link = new WorkerLink(spawn);
  }

  async run<T>(role: TextRole, use: (worker: Remote<ModelWorker>) => Promise<T>): Promise<T> {
    clearTimeout(this.#timer);
    if (this.#isBusy) await new Promise<void>((resolve) => this.#waiting[role].push(resolve));
    this.#isBusy = true;
    try {
      return await this.#link.call(use);
    } finally {
      this.#stopAt = Math.max(this.#stopAt, Date.now() + IDLE_MS[role]);
      const next = this.#waiting.query.shift() ?? this.#waiting.document.shift();
      this.#isBusy = next !== undefined;
      if (next) next();
      else this.#timer = setTimeout(() => this.#link.stop(), this.#stopAt - Date.now());
    }
  }
}

/** The models that a user chooses have a worker apart from the built-in one, since they may need another ONNX runtime. */
export function sharedModels(spawn: Spawn): SharedModels {
  const [builtIn, chosen] = [new ModelQueue(spawn), new ModelQueue(spawn)];
  return {
    embed: (text, role) => builtIn.run(role, (worker) => worker.embed(text)),
    async embedWith(model, texts, role) {
      const vectors: Vector[] = [];
      // A table of words embeds a whole batch in less time than a transformer takes for one text.
      for (const some of model.provider === 'onnx' ? texts.map((text) => [text]) : [texts])
        vectors.push(...(await chosen.run(role, (worker) => worker.embedWith(model, some, role))));
      return vectors;
    },
  };
}
