/** Embeds through a provider's API. It retries transient errors, splits oversized input, and fails fast otherwise. */
import { sleep } from '../../core/async';
import { hasCode, TidemarkError } from '../../core/errors';
import { prefixFor } from '../../core/models/catalogue';
import { baseUrl, type RemoteModel } from '../../core/models/choice';
import { meanOf, quantise, type Vector } from '../../core/vector/vectors';
import { quotedReason } from '../../core/wording';
import type { Embedder, EmbedWatch, TextRole } from '../../engine/ports';
import { download } from '../http/download';
import { localAccessProblem } from './local-access';
import { type Refusal, refusalIn } from './refusals';
import { DIALECTS, type Reply, requestFor } from './requests';

/** The waits between eight tries add up to over a minute, which is the window of most rate limits. */
const TRIES = { document: 8, query: 1 };
const TRIES_TO_CONNECT = { document: 4, query: 2 };
const IDLE_TIMEOUT_MS = 120_000;
const FIRST_WAIT_MS = 500;
const MIN_SPLIT_LENGTH = 64;
/** A larger batch that stays rate-limited through all retries may exceed the token limit by itself, so it is split. */
const SMALL_BATCH = 8;

export class RemoteEmbedder implements Embedder {
  batchSize: number;
  readonly #model: RemoteModel;
  readonly #key: string | undefined;
  readonly #host: string;
  #hasAnswered = false;

  constructor(model: RemoteModel, key: string | undefined) {
    this.#model = model;
    this.#key = key;
    this.#host = new URL(baseUrl(model)).host;
    this.batchSize = model.batchSize ?? DIALECTS[model.provider].batchSize;
  }

  async embed(texts: string[], role: TextRole, watch: EmbedWatch = {}): Promise<Vector[]> {
    if (!this.#key && !this.#model.url && this.#model.provider !== 'ollama') {
      throw new TidemarkError('bad-key', `${this.#host} needs a key, and none has been given.`);
    }
    const vectors: Vector[] = [];
    while (vectors.length < texts.length) {
      const batch = texts.slice(vectors.length, vectors.length + this.batchSize);
      try {
        vectors.push(...(await this.#send(batch, role, watch)));
      } catch (error) {
        const [text] = batch;
        if (!hasCode(error, 'too-large') || (batch.length === 1 && text.length < MIN_SPLIT_LENGTH)) throw error;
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
      const backOffMs = FIRST_WAIT_MS * 2 ** (tries - 1);
      const answer = await this.#post(url, { ...init, signal }).catch(async (error: unknown) => {
        if (!hasCode(error, 'unreachable') || tries >= TRIES_TO_CONNECT[role]) throw await this.#diagnose(error);
        if (role === 'document') await sleep(backOffMs, signal);
      });
      if (!answer) continue;
      const refusal = refusalIn(...answer);
      if (!refusal) return this.#vectorsIn(answer[1], texts.length);
      if (refusal.kind !== 'transient') throw this.#toError(refusal);
      if (tries >= TRIES[role]) {
        const mayBeTooLarge = refusal.status === 429 && texts.length > SMALL_BATCH;
        throw this.#toError(mayBeTooLarge ? { ...refusal, kind: 'too-large' } : refusal);
      }
      const waitMs = Math.max(FIRST_WAIT_MS, refusal.waitMs ?? backOffMs);
      onWait?.(Date.now() + waitMs);
      await sleep(waitMs, signal);
    }
  }

  async #post(url: string, init: RequestInit): Promise<[Response, Reply]> {
    const { response, read } = await download(url, { ...init, host: this.#host, idleTimeoutMs: IDLE_TIMEOUT_MS });
    this.#hasAnswered = true;
    return [response, (await new Response(await read()).json().catch(() => undefined)) ?? {}];
  }

  #toError({ kind, status, words }: Refusal): TidemarkError {
    const [host, { name }] = [this.#host, this.#model];
    const said = ` (HTTP ${status}).${quotedReason(this.#key ? words.replaceAll(this.#key, '…') : words)}`;
    if (kind === 'bad-key')
      return new TidemarkError(
        'bad-key',
        this.#key ? `${host} refused the key${said} Enter a valid one.` : `${host} asks for a key${said}`,
      );
    if (kind === 'too-large') return new TidemarkError('too-large', `${host} refused a text as too large${said}`);
    if (kind === 'no-quota') return new TidemarkError('rate-limited', `The quota or credit at ${host} is spent${said}`);
    return new TidemarkError(
      status === 429 ? 'rate-limited' : 'model-failed',
      `${host} could not embed with ${name}${said}`,
    );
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

  /** A browser hides why a request failed, but a `no-cors` probe tells a CORS refusal from a host that is down. */
  async #diagnose(error: unknown): Promise<unknown> {
    const probe = { mode: 'no-cors', credentials: 'omit', signal: AbortSignal.timeout(3000) } as const;
    const isThere =
      hasCode(error, 'unreachable') &&
      !this.#hasAnswered &&
      globalThis.location &&
      (await fetch(baseUrl(this.#model), probe).catch(() => undefined));
    if (!isThere)
      return hasCode(error, 'unreachable', 'timeout')
        ? ((await localAccessProblem(baseUrl(this.#model))) ?? error)
        : error;
    const fix =
      this.#model.provider === 'ollama'
        ? `Start Ollama with OLLAMA_ORIGINS=${location.origin}.`
        : `Allow ${location.origin} there. Some hosts also answer a wrong key this way.`;
    return new TidemarkError(
      'cors-refused',
      `${this.#host} is running, but does not let this page call it (CORS). ${fix}`,
    );
  }
}

function halves(text: string): string[] {
  const characters = [...text];
  return [characters.slice(0, characters.length >> 1).join(''), characters.slice(characters.length >> 1).join('')];
}
