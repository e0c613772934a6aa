/** Embeds through a provider: waits when told to, halves what is too large, and stops at once on a bad key. */
import { sleep } from '../../core/async';
import { hasCode, TidemarkError } from '../../core/errors';
import { prefixFor } from '../../core/models/catalogue';
import { baseUrl, type RemoteModel } from '../../core/models/choice';
import { meanOf, quantise, type Vector } from '../../core/vector/vectors';
import type { Embedder, EmbedWatch, TextRole } from '../../engine/ports';
import { download } from '../http/download';
import { DIALECTS, type Reply, requestFor } from './requests';

const TRIES = { document: 8, query: 1 };
const PATIENCE_MS = { document: 120_000, query: 6000 };
const FIRST_WAIT_MS = 500;
const SHORTEST_HALVED = 64;
const SAYS_TOO_LARGE = /too (large|long|many)|exceed|maximum|max(imum)?.allowed|at most|context length/i;

export class RemoteEmbedder implements Embedder {
  batchSize: number;
  readonly #model: RemoteModel;
  readonly #key: string | undefined;
  readonly #host: string;

  constructor(model: RemoteModel, key: string | undefined) {
    this.#model = model;
    this.#key = key;
    this.#host = new URL(baseUrl(model)).host;
    this.batchSize = model.batchSize ?? DIALECTS[model.provider].batchSize;
  }

  async embed(texts: string[], role: TextRole, watch: EmbedWatch = {}): Promise<Vector[]> {
    if (!this.#key && !this.#model.url && this.#model.provider !== 'ollama') {
      throw new TidemarkError(
        'bad-key',
        `${this.#host} needs a key, and this tab has none. Enter it in the repo's Model settings.`,
      );
    }
    const vectors: Vector[] = [];
    while (vectors.length < texts.length) {
      const batch = texts.slice(vectors.length, vectors.length + this.batchSize);
      try {
        vectors.push(...(await this.#send(batch, role, watch)));
      } catch (error) {
        const [text] = batch;
        if (!hasCode(error, 'too-large') || (batch.length === 1 && text.length < SHORTEST_HALVED)) throw error;
        if (batch.length > 1) this.batchSize = Math.ceil(batch.length / 2);
        else vectors.push(meanOf(await this.embed(halves(text), role, watch)));
      }
    }
    return vectors;
  }

  async #send(texts: string[], role: TextRole, { signal, onWait }: EmbedWatch): Promise<Vector[]> {
    const prefix = prefixFor(this.#model.name, role);
    const [url, init] = requestFor(
      this.#model,
      this.#key,
      texts.map((text) => prefix + text),
      role,
    );
    for (let tries = 1; ; tries++) {
      const { response, read } = await download(url, {
        ...init,
        signal,
        host: this.#host,
        patienceMs: PATIENCE_MS[role],
      }).catch((error: unknown) => this.#explain(error));
      const reply: Reply = (await new Response(await read()).json().catch(() => undefined)) ?? {};
      if (response.ok) return this.#vectorsIn(reply, texts.length);

      const { status } = response;
      const words = String(
        (typeof reply.error === 'object' ? reply.error?.message : reply.error) ?? reply.detail ?? '',
      );
      const said = `HTTP ${status}${words && `: ${(this.#key ? words.replaceAll(this.#key, '…') : words).slice(0, 300)}`}`;
      if (status === 401 || status === 403 || /api.key/i.test(status === 400 ? words : ''))
        throw new TidemarkError('bad-key', `${this.#host} refused the key (${said}). Enter a valid one.`);
      if (status === 413 || (status !== 429 && SAYS_TOO_LARGE.test(words)))
        throw new TidemarkError('too-large', `${this.#host} refused a text as too large (${said}).`);
      const mayPass = status >= 500 || (status === 429 && !/billing|credit/i.test(words));
      if (!mayPass || tries === TRIES[role])
        throw new TidemarkError(
          status === 429 ? 'rate-limited' : 'model-failed',
          `${this.#host} could not embed with ${this.#model.name} (${said}).`,
        );
      const retryAfter = response.headers.get('retry-after') ?? '';
      const waitMs = Math.max(
        FIRST_WAIT_MS,
        Number(retryAfter) * 1000 || Date.parse(retryAfter) - Date.now() || FIRST_WAIT_MS * 2 ** (tries - 1),
      );
      onWait?.(Date.now() + waitMs);
      await sleep(waitMs, signal);
    }
  }

  #vectorsIn(reply: Reply, count: number): Vector[] {
    const vectors = DIALECTS[this.#model.provider].vectors(reply) ?? [];
    const isSound = (values: number[]): boolean =>
      Array.isArray(values) &&
      values.length === vectors[0].length &&
      values.every(Number.isFinite) &&
      values.some(Boolean);
    if (vectors.length === count && vectors.every(isSound))
      return vectors.map((values) => quantise(Float32Array.from(values)));
    throw new TidemarkError(
      'model-failed',
      `${this.#host} did not answer with ${count} embeddings. Check the URL and the model's name.`,
    );
  }

  /** A page is not told why a request failed, but one that needs no CORS shows whether the host is there. */
  async #explain(error: unknown): Promise<never> {
    const probe = { mode: 'no-cors', credentials: 'omit', signal: AbortSignal.timeout(3000) } as const;
    const isThere =
      hasCode(error, 'unreachable') &&
      globalThis.location &&
      (await fetch(baseUrl(this.#model), probe).catch(() => undefined));
    if (!isThere) throw error;
    const fix =
      this.#model.provider === 'ollama'
        ? `Start Ollama with OLLAMA_ORIGINS=${location.origin}.`
        : `Allow ${location.origin} there. Some hosts also answer a wrong key this way.`;
    throw new TidemarkError(
      'cors-refused',
      `${this.#host} is running, but does not let this page call it (CORS). ${fix}`,
    );
  }
}

function halves(text: string): string[] {
  const characters = [...text];
  return [characters.slice(0, characters.length >> 1).join(''), characters.slice(characters.length >> 1).join('')];
}
