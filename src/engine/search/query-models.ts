/** Turns a query into vectors. Its models load in the background, and an event follows each load. */
import { sleep } from '../../core/async';
import { remembered } from '../../core/collections';
import { hasCode } from '../../core/errors';
import { type ChosenModel, fingerprintOf, isRemote, keyName } from '../../core/models/choice';
import type { Scanner } from '../../core/vector/scanner';
import type { Vector } from '../../core/vector/vectors';
import { Loadable } from '../loadable';
import type { Embedder, SearchPorts } from '../ports';
import type { Secrets } from '../storage/secrets';

export class QueryModels {
  /** The word table, for chunks. */
  readonly table: Loadable<{ embedder: { embed(text: string): Vector }; scanner: Scanner }>;
  /** The built-in transformer, for cards. */
  readonly transformer: Loadable<Vector>;
  readonly #ports: SearchPorts;
  readonly #secrets: Secrets;
  readonly #localModels = new Map<string, Loadable<Embedder>>();
  /** Providers whose last answer came too late for its search. */
  readonly #overdue = new Set<string>();

  constructor(ports: SearchPorts, secrets: Secrets) {
    this.#ports = ports;
    this.#secrets = secrets;
    this.table = this.#loadable(async () => {
      const [embedder, scanner] = await Promise.all([ports.loadWordEmbedder(), ports.loadScanner()]);
      return { embedder, scanner };
    });
    this.transformer = this.#loadable(() => ports.queryModel.embed('ready'));
  }

  /** Undefined until the transformer has loaded. If it has crashed, the next search restarts it. */
  async embedSentence(text: string): Promise<Vector | undefined> {
    try {
      return this.transformer.peek() && (await this.#ports.queryModel.embed(text));
    } catch (error) {
      if (hasCode(error, 'worker-crashed', 'asset-unavailable')) return undefined;
      throw error;
    }
  }

  async embedWith(model: ChosenModel, text: string): Promise<Vector | undefined> {
    if (!isRemote(model)) return (await this.localModel(model).peek()?.embed([text], 'query'))?.[0];
    const { models, bus, providerTimeoutMs } = this.#ports;
    const request = models(model, model.key ?? (await this.#secrets.get(keyName(model)))).embed([text], 'query');
    const answered = new AbortController();
    const vectors = await Promise.race([request, sleep(providerTimeoutMs, answered.signal)]).finally(() =>
      answered.abort(),
    );
    // A late request is not aborted, since Ollama would stop loading the model. Its answer prompts one more search.
    const fingerprint = fingerprintOf(model);
    if (vectors) this.#overdue.delete(fingerprint);
    else if (!this.#overdue.has(fingerprint)) {
      this.#overdue.add(fingerprint);
      request.then(
        () => bus.send({ type: 'search-improved' }),
        () => {},
      );
    }
    return vectors?.[0];
  }

  localModel(model: ChosenModel): Loadable<Embedder> {
    const load = async (): Promise<Embedder> => {
      const embedder = this.#ports.models(model, undefined);
      await embedder.embed(['ready'], 'query');
      return embedder;
    };
    return remembered(this.#localModels, fingerprintOf(model), () => this.#loadable(load));
  }

  /** Sends 'search-improved' after the value is in place, so that the search that follows finds the value. */
  #loadable<T>(load: () => Promise<T>): Loadable<T> {
    return new Loadable(() =>
      load().finally(() => setTimeout(() => this.#ports.bus.send({ type: 'search-improved' }))),
    );
  }
}
