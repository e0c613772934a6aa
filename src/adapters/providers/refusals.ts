/** Classifies a provider's error by its code or, for the "too large" errors that most give no code, by its message. */
import type { ErrorBody, Reply } from './requests';

export type Refusal = { status: number; words: string } & (
  | { kind: 'bad-key' | 'too-large' | 'no-quota' | 'final' }
  /** A transient error is worth a retry. `waitMs` is the delay that the provider asked for. */
  | { kind: 'transient'; waitMs: number | undefined }
);

const NO_QUOTA = ['insufficient_quota', 'billing_hard_limit_reached', 'billing_not_active'];
const TOO_LARGE = /(request|input|text|batch|payload)\b.*\btoo (large|long)|context (length|size)/i;
const OVER_A_LIMIT = /too (large|long|many)|exceeds|maximum|max.allowed|at most/i;

/** Returns undefined for a successful reply. Gateways such as OpenRouter can put an error inside an HTTP 200. */
export function refusalIn({ status: sent, ok, headers }: Response, reply: Reply): Refusal | undefined {
  if (ok && !reply.error) return undefined;
  const error: ErrorBody = typeof reply.error === 'string' ? { message: reply.error } : (reply.error ?? {});
  const { message, code, type } = error;
  const details = Array.isArray(error.details) ? error.details : [];
  const status = ok ? (Number(code) >= 400 ? Number(code) : 500) : sent;
  const said = { status, words: String(message ?? reply.detail ?? '') };
  const { words } = said;

  const isKeyRefused =
    status === 400 && (details.some(({ reason }) => reason === 'API_KEY_INVALID') || /api.key/i.test(words));
  if (status === 401 || status === 403 || isKeyRefused) return { ...said, kind: 'bad-key' };
  const quotas = details.flatMap(({ violations = [] }) => violations.map(({ quotaId = '' }) => quotaId));
  const isSpentForTheDay = quotas.length > 0 && quotas.every((id) => id.includes('PerDay'));
  if (status === 402 || isSpentForTheDay || NO_QUOTA.some((name) => name === code || name === type))
    return { ...said, kind: 'no-quota' };
  const isBadRequest = status === 400 || status === 422;
  if (status === 413 || TOO_LARGE.test(words) || (isBadRequest && OVER_A_LIMIT.test(words)))
    return { ...said, kind: 'too-large' };
  if (status < 500 && status !== 429 && status !== 408) return { ...said, kind: 'final' };

  const asked =
    headers.get('retry-after') ?? details.find(({ retryDelay }) => retryDelay)?.retryDelay?.replace(/s$/, '') ?? '';
  return { ...said, kind: 'transient', waitMs: Number(asked) * 1000 || Date.parse(asked) - Date.now() || undefined };
}
