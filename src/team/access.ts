/** Authenticates requests by a bearer token, a session cookie, or a webhook's signature. */
import { createHash, createHmac, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { parse, serialize } from 'cookie';
import { TidemarkError } from '../core/errors';
import { SESSION_SECONDS, Sessions } from './sessions';
import { type Verdict, WrongTries } from './wrong-tries';

/** Compares in constant time, to prevent timing attacks. */
function safeEquals(given: unknown, wanted: string): boolean {
  const [a, b] = [given, wanted].map((text) => createHash('sha256').update(String(text)).digest());
  return typeof given === 'string' && timingSafeEqual(a, b);
}

const bearerOf = ({ authorization = '' }: IncomingHttpHeaders): string | undefined =>
  /^Bearer +(.*)/i.exec(authorization)?.[1];

/** Guards against CSRF: a browser also sends the cookie with requests from other origins of the same site. */
function isSameOrigin({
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
  readonly #webhookSecret: string | undefined;
  /** Cookies do not tell ports apart, so two servers on one machine need two names. */
  readonly #cookieName: string;
  readonly #sessions: Sessions;
  /** The limits are separate, so that a webhook with a wrong secret cannot lock out teammates. */
  readonly #wrongTries = { token: new WrongTries(), webhook: new WrongTries() };

  constructor(env: NodeJS.ProcessEnv, port: number, dataFolder: string) {
    const token = env.TIDEMARK_ACCESS_TOKEN?.trim() ?? '';
    if (!/^[!-~]+$/.test(token))
      throw new TidemarkError(
        'bad-argument',
        `TIDEMARK_ACCESS_TOKEN ${token ? 'must be printable ASCII without spaces' : 'is not set, and a team’s server answers nobody without it'}. openssl rand -hex 32 makes one.`,
      );
    this.#token = token;
    this.#webhookSecret = env.TIDEMARK_WEBHOOK_SECRET?.trim() || undefined;
    if (this.#webhookSecret === token)
      throw new TidemarkError(
        'bad-argument',
        'TIDEMARK_WEBHOOK_SECRET must differ from TIDEMARK_ACCESS_TOKEN, or every git host that has it could read all repos. openssl rand -hex 32 makes one.',
      );
    this.#cookieName = `tidemark-v2-${port}`;
    this.#sessions = new Sessions(dataFolder, token);
  }

  get takesWebhooks(): boolean {
    return this.#webhookSecret !== undefined;
  }

  checkToken(request: IncomingMessage, given: string): Verdict {
    return this.#wrongTries.token.judge(request, given, safeEquals(given, this.#token));
  }

  /**
   * A GET needs no CSRF check, since other origins cannot read its response. Cookies are too long to guess, so the
   * limit on wrong tries never locks out a browser that is signed in.
   */
  check(request: IncomingMessage, isGet: boolean): Verdict {
    const { headers } = request;
    const bearer = bearerOf(headers);
    if (bearer !== undefined) return this.checkToken(request, bearer);
    const isAdmitted = this.#sessions.has(this.#sessionOf(headers)) && (isGet || isSameOrigin(headers));
    return { kind: isAdmitted ? 'admitted' : 'refused' };
  }

  /** Tells whether the session of a connection that was admitted with these headers has since ended. */
  isSignedOut(headers: IncomingHttpHeaders): boolean {
    return bearerOf(headers) === undefined && !this.#sessions.has(this.#sessionOf(headers));
  }

  /** Returns the `Set-Cookie` header. The previous session is ended, since it could no longer be signed out. */
  signIn(headers: IncomingHttpHeaders): string {
    const session = this.#sessions.start();
    this.#sessions.end(this.#sessionOf(headers));
    return this.#cookie(headers, session, SESSION_SECONDS);
  }

  /** Returns the header `Set-Cookie`. */
  signOut(headers: IncomingHttpHeaders): string {
    this.#sessions.end(this.#sessionOf(headers));
    return this.#cookie(headers, '', 0);
  }

  /** GitHub and Gitea sign the body. GitLab sends the secret itself. */
  checkWebhook(request: IncomingMessage, body: Uint8Array): Verdict {
    const { 'x-hub-signature-256': signature, 'x-gitlab-token': given } = request.headers;
    const secret = this.#webhookSecret;
    if (!secret || !(signature || given)) return { kind: 'refused' };
    const isRight =
      safeEquals(signature, `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`) ||
      safeEquals(given, secret);
    return this.#wrongTries.webhook.judge(request, `${signature} ${given}`, isRight);
  }

  #sessionOf({ cookie = '' }: IncomingHttpHeaders): string {
    return parse(cookie)[this.#cookieName] ?? '';
  }

  #cookie({ origin, 'x-forwarded-proto': scheme }: IncomingHttpHeaders, value: string, maxAge: number): string {
    const secure = scheme === 'https' || origin?.startsWith('https:');
    return serialize(this.#cookieName, value, { httpOnly: true, sameSite: 'lax', path: '/', secure, maxAge });
  }
}
