/** How a token is presented to a git host. */
import { type Failure, hasCode, toFailure } from '../errors';

export interface Login {
  /** A token, or `USER:PASSWORD`. */
  token?: string;
  /** The user's name from the URL. */
  user?: string;
}

/** Git hosts take a token as the password of HTTP Basic authentication, each with a user name of its own. */
function userFor(host: string, token: string): string {
  if (host === 'github.com') return 'x-access-token';
  // Bitbucket has one name for an account's API tokens and one for a repository's access tokens.
  if (host === 'bitbucket.org') return token.startsWith('ATAT') ? 'x-bitbucket-api-token-auth' : 'x-token-auth';
  // GitLab asks for this name with an OAuth token. With any other, it accepts any name, as Gitea and GitHub Enterprise do.
  return 'oauth2';
}

/** Extracts the secret. In `TOKEN:` and `TOKEN:x-oauth-basic`, it is in the user name's position. */
export function secretOf(token: string): string {
  return token.replace(/:(x-oauth-basic)?$/, '').replace(/^[^:]*:/, '');
}

/** Values of the Authorization header, the likeliest first. A host that refuses one may take the next. */
export function authorizations(url: string, { token, user }: Login): string[] {
  if (!token) return [];
  const { host, pathname } = new URL(url);
  const secret = secretOf(token);
  // A token with a colon may be `USER:PASSWORD`. It may also be the password of the URL's user.
  const given = [token.includes(':') && token, user && `${user}:${token}`].filter((pair) => pair) as string[];
  // Bitbucket Data Center takes project and repository tokens only as Bearer, which is for printable ASCII.
  const bearer = /^[!-~]+$/.test(secret) ? [`Bearer ${secret}`] : [];
  const basic = [...given, `${userFor(host, secret)}:${secret}`].map(
    (pair) => `Basic ${btoa(String.fromCharCode(...new TextEncoder().encode(pair)))}`,
  );
  return [...new Set(given.length === 0 && pathname.includes('/scm/') ? [...bearer, ...basic] : [...basic, ...bearer])];
}

/**
 * The logins to try for an address. A lone name before its `@` can be a token, as in `https://TOKEN@github.com/…`, or
 * a user's, as in the addresses that Azure DevOps and Bitbucket hand out. Only the latter may be stored.
 */
export function loginsFor(name: string | undefined, token: string | undefined): Login[] {
  if (!name) return [{ token }];
  if (/^(?=.*\d)[\w+/=.-]{20,}$/.test(name)) return [{ token: `${name}:` }, { token }];
  return token ? [{ token, user: name }, { token: `${name}:` }] : [{}, { token: `${name}:` }];
}

/** A host may hide a private repository by denying that it exists. */
export function isLoginRefused(failure: Failure | undefined): boolean {
  return failure?.code === 'auth-required' || failure?.code === 'repo-not-found';
}

/** Tries each way to log in. If all are refused, it throws the first refusal, which is the most informative. */
export async function withFirstAccepted<Way, T>([way, ...others]: Way[], use: (way: Way) => Promise<T>): Promise<T> {
  const isRefusal = (error: unknown): boolean => isLoginRefused(toFailure(error));
  try {
    return await use(way);
  } catch (first) {
    if (others.length === 0 || !isRefusal(first)) throw first;
    return withFirstAccepted(others, use).catch((later: unknown) =>
      // In a browser, a CORS failure on another kind of header looks like a network error, so it is not reported.
      Promise.reject(isRefusal(later) || hasCode(later, 'unreachable', 'proxy-needed') ? first : later),
    );
  }
}
