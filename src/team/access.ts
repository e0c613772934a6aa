/** Who may ask: a bearer of the token, a browser that has signed in with it, or a git host that signs its webhook. */
import { createHash, createHmac, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { parse, serialize } from 'cookie';
import { TidemarkError } from '../core/errors';

const SESSION_SECONDS = 30 * 24 * 3600;

/** In a time that says nothing about where they differ. */
function isSame(given: unknown, wanted: string): boolean {
  const [a, b] = [given, wanted].map((text) => createHash('sha256').update(String(text)).digest());
  return typeof given === 'string' && timingSafeEqual(a, b);
}

const signed = (secret: string, content: string | Uint8Array): string =>
  createHmac('sha256', secret).update(content).digest('hex');

/** A browser sends its cookie also with what another page of the same site makes it ask. */
function isOwnPage({
  origin,
  host,
  'x-forwarded-host': forwarded,
  'sec-fetch-site': site,
}: IncomingHttpHeaders): boolean {
  if (site) return site === 'same-origin';
  return origin !== undefined && URL.canParse(origin) && [host, forwarded].includes(new URL(origin).host);
}

export class Access {
  readonly #token: string;
  readonly #webhookSecret: string;
  /** Cookies do not tell ports apart, so two servers on one machine need two names. */
  readonly #cookieName: string;

  constructor({ TIDEMARK_ACCESS_TOKEN: given = '', TIDEMARK_WEBHOOK_SECRET }: NodeJS.ProcessEnv, port: number) {
    const token = given.trim();
    if (!/^[!-~]+$/.test(token))
      throw new TidemarkError(
        'bad-argument',
        `TIDEMARK_ACCESS_TOKEN ${token ? 'must be printable ASCII without spaces' : 'is not set, and a team’s server answers nobody without it'}. openssl rand -hex 32 makes one.`,
      );
    this.#token = token;
    this.#webhookSecret = TIDEMARK_WEBHOOK_SECRET?.trim() || token;
    this.#cookieName = `tidemark-v1-${port}`;
  }

  isToken(given: unknown): boolean {
    return isSame(given, this.#token);
  }

  /** `onlyFetches`: it is a GET, whose answer no other page can read. */
  admits(headers: IncomingHttpHeaders, onlyFetches: boolean): boolean {
    const bearer = /^Bearer +(.*)/i.exec(headers.authorization ?? '');
    if (bearer) return this.isToken(bearer[1]);
    const [expires, signature] = this.sessionOf(headers)?.split('.') ?? [];
    const isSignedIn = isSame(signature, signed(this.#token, `session ${expires}`)) && Number(expires) > Date.now();
    return isSignedIn && (onlyFetches || isOwnPage(headers));
  }

  sessionOf({ cookie = '' }: IncomingHttpHeaders): string | undefined {
    return parse(cookie)[this.#cookieName];
  }

  /** It does not hold the token, and a new token ends every session. With `isOut`, it deletes the browser's. */
  cookie({ origin, 'x-forwarded-proto': scheme }: IncomingHttpHeaders, { isOut = false } = {}): string {
    const expires = Date.now() + 1000 * SESSION_SECONDS;
    const secure = scheme === 'https' || origin?.startsWith('https:');
    const value = isOut ? '' : `${expires}.${signed(this.#token, `session ${expires}`)}`;
    return serialize(this.#cookieName, value, {
      httpOnly: true,
      sameSite: 'lax',
      path: '/',
      secure,
      maxAge: isOut ? 0 : SESSION_SECONDS,
    });
  }

  /** GitHub and Gitea sign the body. GitLab sends the secret itself. */
  admitsWebhook(headers: IncomingHttpHeaders, body: Uint8Array): boolean {
    return (
      isSame(headers['x-hub-signature-256'], `sha256=${signed(this.#webhookSecret, body)}`) ||
      isSame(headers['x-gitlab-token'], this.#webhookSecret)
    );
  }
}
