/** Turns a git host's refusal into an error that quotes the host's reason. */
import { TidemarkError } from '../../core/errors';
import { RELAY_HEADER } from '../../core/source/relay';
import { quotedReason } from '../../core/wording';
import type { Download } from '../http/download';
import { parseReplyEnd } from './pkt-line';

export interface RefusedRequest {
  /** The name to use in messages: the host, and the proxy or public relay if there is one. */
  host: string;
  url: string;
  hasToken: boolean;
  isProxied: boolean;
  /** The target of a redirect to another origin, which was not sent the token. */
  movedTo?: string;
}

export async function httpRefusal(reply: Download, request: RefusedRequest): Promise<TidemarkError> {
  const { host, url, hasToken, isProxied, movedTo } = request;
  const { status, headers } = reply.response;
  const relayProblem = headers.get(RELAY_HEADER) ?? 'ok';
  if (relayProblem !== 'ok' && status === 403)
    return new TidemarkError('proxy-needed', `Cannot reach ${host}: ${relayProblem}.`);
  if (relayProblem !== 'ok')
    return new TidemarkError(
      'unreachable',
      `Cannot reach ${host} (${relayProblem}). Check the address and the connection.`,
    );
  const said = quotedReason(await reasonIn(reply));
  // A 403 often concerns the URL or the network rather than the login, so the host's own reason comes first.
  if (status === 403 && said && !movedTo)
    return new TidemarkError(
      'auth-required',
      `${host} refused access.${said} If that is about the login, enter ${hasToken ? 'another' : 'a'} token.`,
    );
  if (status === 401 || status === 403 || status === 203) {
    const advice = movedTo
      ? `${host} redirects to ${movedTo}, which asks for a login. A token does not follow a redirect, so add that address instead.`
      : hasToken
        ? `${host} refused the token: it is wrong, has expired, or may not read this repository. Enter a new token.`
        : `${host} asks for a login: the repository is private, or it does not exist. Enter a token, or check the URL.`;
    return new TidemarkError('auth-required', advice + said);
  }
  if (status === 404 || status === 410) {
    const advice = hasToken ? 'and that the token may read it' : 'or enter a token if it is private';
    return new TidemarkError('repo-not-found', `Repository not found at ${url}. Check the spelling, ${advice}.${said}`);
  }
  const advice = isProxied ? 'Try again later, or choose another proxy in Settings.' : 'Try again later.';
  return new TidemarkError('host-error', `The request to ${host} failed with HTTP ${status}. ${advice}${said}`);
}

/** As in git, a plain-text body is shown to the user and an HTML page is not. */
async function reasonIn({ response, parts }: Download): Promise<string> {
  const type = response.headers.get('content-type') ?? 'text/plain';
  if (!/^(text\/plain|application\/x-git-)/.test(type)) return '';
  const { value: start = new Uint8Array() } = await parts()
    .next()
    .catch(() => ({ value: undefined }));
  return parseReplyEnd(start).refusal ?? new TextDecoder().decode(start);
}

/** Builds the error for a refusal that git sent inside an HTTP 200 reply. */
export function gitRefusal(host: string, reason: string): TidemarkError {
  // The protocol has no error code for an unavailable commit, so this matches git's and JGit's messages.
  const code = /not our ref|want \w+ not valid/.test(reason) ? 'ref-not-found' : 'host-error';
  return new TidemarkError(code, `${host} refused the request.${quotedReason(reason)}`);
}

export function incompleteReply(host: string): TidemarkError {
  return new TidemarkError('unreachable', `The reply from ${host} was empty, cut short or garbled. Try again.`);
}
