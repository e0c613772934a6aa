/** The replies have each provider's format. Delays are recorded rather than waited for. */
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { providerServer } from '../../../e2e/support/provider';
import { RemoteEmbedder } from './remote-embedder';

const waits = vi.hoisted(() => []);
vi.mock('../../core/async', async (original) => ({ ...(await original()), sleep: async (ms) => void waits.push(ms) }));
beforeEach(() => void (waits.length = 0));

const BILLING = 'You exceeded your current quota, please check your plan and billing details.';
const gemini = (quotaId) => ({
  error: {
    code: 429,
    message: BILLING,
    status: 'RESOURCE_EXHAUSTED',
    details: [
      { '@type': 'type.googleapis.com/google.rpc.QuotaFailure', violations: [{ quotaId }] },
      { '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: '37s' },
    ],
  },
});
const NO_CARD = {
  detail:
    'You have not yet added your payment method in the billing page and will have reduced rate limits of 3 RPM and 10K TPM.',
};
const TEXTS = Array.from({ length: 32 }, (_, n) => `car number ${n}`);

async function embedding(provider, refuse) {
  const server = Object.assign(await providerServer(provider), { refuse });
  onTestFinished(server.close);
  const outcome = await new RemoteEmbedder({ ...server.model, batchSize: 32 }, 'good-key')
    .embed(TEXTS, 'document')
    .then(
      ({ length }) => length,
      ({ code }) => code,
    );
  return { outcome, batches: server.bodies.map((body) => (body.input ?? body.requests).length) };
}

test.each([
  [
    'Gemini’s limit for a minute',
    'gemini',
    [429, gemini('EmbedContentRequestsPerMinutePerProjectPerModel-FreeTier')],
    37_000,
  ],
  ['Voyage’s limit without a card', 'voyage', [429, NO_CARD], 500],
  ['a timeout of the request', 'openai', [408, {}], 500],
  [
    'a deadline',
    'gemini',
    [504, { error: { code: 504, message: 'Deadline exceeded', status: 'DEADLINE_EXCEEDED' } }],
    500,
  ],
  ['an error inside a 200', 'openrouter', [200, { error: { code: 502, message: 'Provider returned error' } }], 500],
  ['a dropped connection', 'openai', 'drop', 500],
])('after %s it waits, and sends the same batch again', async (_, provider, refusal, wait) => {
  const once = [refusal];
  expect([await embedding(provider, () => once.shift()), waits]).toEqual([{ outcome: 32, batches: [32, 32] }, [wait]]);
});

test.each([
  [
    'OpenAI’s spent credit',
    'openai',
    [429, { error: { message: BILLING, type: 'insufficient_quota', code: 'insufficient_quota' } }],
    'rate-limited',
  ],
  [
    'Gemini’s limit for a day',
    'gemini',
    [429, gemini('EmbedContentRequestsPerDayPerProjectPerModel-FreeTier')],
    'rate-limited',
  ],
  [
    'OpenRouter’s spent credit',
    'openrouter',
    [402, { error: { code: 402, message: 'Insufficient credits' } }],
    'rate-limited',
  ],
  [
    'a bad key inside a 200',
    'openrouter',
    [200, { error: { code: 401, message: 'No auth credentials found' } }],
    'bad-key',
  ],
])('%s stops it at once', async (_, provider, refusal, outcome) => {
  expect(await embedding(provider, () => refusal)).toEqual({ outcome, batches: [32] });
});

test('OpenAI’s 429 for a request that is too large halves the batch at once', async () => {
  const message =
    'Request too large for text-embedding-3-small in organization org-1 on tokens per min (TPM): Limit 40000, Requested 64021.';
  const refuse = ({ length }) =>
    length > 16 && [429, { error: { message, type: 'tokens', code: 'rate_limit_exceeded' } }];
  expect([await embedding('openai', refuse), waits]).toEqual([{ outcome: 32, batches: [32, 16, 16] }, []]);
});

test('a batch with more tokens than a minute allows is halved after a minute, and a limit that never lifts ends it', async () => {
  expect((await embedding('voyage', ({ length }) => length > 16 && [429, NO_CARD])).batches).toEqual([
    ...Array(8).fill(32),
    16,
    16,
  ]);
  expect(waits.reduce((total, ms) => total + ms)).toBeGreaterThan(60_000);
  expect((await embedding('voyage', () => [429, NO_CARD])).outcome).toBe('rate-limited');
});
