/** A client for GitHub's REST API and raw files. Unlike its git endpoints, these allow requests from web pages. */

import { sleep } from '../../core/async';
import { TidemarkError } from '../../core/errors';
import { encodePath } from '../../core/paths';
import { secretOf } from '../../core/source/token';
import { clockTime, quotedReason } from '../../core/wording';
import { type Download, download } from '../http/download';

export interface GitHubHosts {
  api: string;
  raw: string;
}

export interface ApiCommit {
  sha: string;
  parents: { sha: string }[];
  commit: Record<'author' | 'committer', { name: string; email: string; date: string } | null> & { message: string };
  files?: { filename: string; status: string; previous_filename?: string }[];
}

export interface ApiComparison {
  merge_base_commit: { sha: string };
  ahead_by: number;
  behind_by: number;
  commits: ApiCommit[];
}

export interface ApiTree {
  tree: { path: string; mode: string; sha: string; size?: number }[];
  truncated: boolean;
}

const RAW_TRIES = 5;
const LONGEST_WAIT_S = 60;
/** Maps an API and token to the time when its rate limit resets. Requests before then can lead to a ban. */
const rateLimitedUntil = new Map<string, number>();

const fromBase64 = (text: string): Uint8Array => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));

function rawRefusal(status: number, path: string): TidemarkError {
  return new TidemarkError(
    status === 429 ? 'rate-limited' : 'host-error',
    `GitHub answered HTTP ${status} for ${path}. Try again in a few minutes.`,
  );
}

export class GitHubApi {
  readonly name: string;
  readonly hasToken: boolean;
  readonly #hosts: GitHubHosts;
  readonly #token: string | undefined;

  constructor(hosts: GitHubHosts, gitUrl: string, token: string | undefined) {
    this.name = new URL(gitUrl).pathname.slice(1).replace(/\.git$/, '');
    this.hasToken = Boolean(token);
    this.#hosts = hosts;
    this.#token = token && secretOf(token);
  }

  /** Returns undefined if the resource does not exist. */
  async get<T>(path: string, signal?: AbortSignal): Promise<T | undefined> {
    const limitKey = `${this.#hosts.api} ${this.#token}`;
    if (Date.now() < (rateLimitedUntil.get(limitKey) ?? 0))
      throw this.#rateLimitError(rateLimitedUntil.get(limitKey) as number);
    const headers = {
      accept: 'application/vnd.github+json',
      ...(this.#token && { authorization: `Bearer ${this.#token}` }),
    };
    const { response, read } = await this.#download(`${this.#hosts.api}/repos/${this.name}${path}`, {
      headers,
      signal,
    });
    const { status } = response;
    if (response.ok) return JSON.parse(new TextDecoder().decode(await read()));
    if (status === 404 || status === 422) return undefined;
    if (status === 409)
      throw new TidemarkError('empty-repo', 'This repository is empty: it has no commits. Push something to it first.');

    const header = (name: string): string | null => response.headers.get(name);
    const isExhausted = header('x-ratelimit-remaining') === '0';
    const { message = '' } = await new Response(await read()).json().catch(() => ({}));
    // The message is the only sign of a secondary rate limit that GitHub guarantees.
    if (status === 429 || (status === 403 && (isExhausted || header('retry-after') || /rate limit/i.test(message)))) {
      const until = isExhausted
        ? Number(header('x-ratelimit-reset')) * 1000
        : Date.now() + Number(header('retry-after') ?? LONGEST_WAIT_S) * 1000;
      rateLimitedUntil.set(limitKey, until);
      throw this.#rateLimitError(until);
    }
    const said = quotedReason(String(message));
    if (this.hasToken && (status === 401 || status === 403))
      throw new TidemarkError(
        'auth-required',
        `GitHub refused the token: it is wrong, has expired, or may not read this repository. Enter a new token.${said}`,
      );
    throw new TidemarkError('host-error', `GitHub's API failed with HTTP ${status}. Try again later.${said}`);
  }

  /** `ref` must be a full name, since `heads/v1` and `tags/v1` can both exist. */
  async commitAt(ref: string, signal: AbortSignal): Promise<string | undefined> {
    const name = encodePath(ref.replace(/^refs\/(?=heads\/|tags\/)/, ''));
    return (await this.get<{ sha: string }>(`/commits/${name}?per_page=1`, signal))?.sha;
  }

  async file(commit: string, path: string, blob: string, signal: AbortSignal): Promise<Uint8Array> {
    // The CORS policy of the raw file host does not allow a token, so the API is used when there is one.
    const stored = this.hasToken ? await this.get<{ content: string }>(`/git/blobs/${blob}`, signal) : undefined;
    if (stored) return fromBase64(stored.content);
    return (await this.#raw(commit, path, signal)) ?? Promise.reject(rawRefusal(404, path));
  }

  /** Returns undefined if the commit has no such file. */
  async fileAt(commit: string, path: string, signal: AbortSignal): Promise<Uint8Array | undefined> {
    if (!this.hasToken) return this.#raw(commit, path, signal);
    const found = await this.get<{ type?: string; sha: string; content: string; encoding: string }>(
      `/contents/${encodePath(path)}?ref=${commit}`,
      signal,
    );
    if (found?.type !== 'file') return undefined;
    // A file of over 1 MB comes without its content.
    return found.encoding === 'base64' ? fromBase64(found.content) : this.file(commit, path, found.sha, signal);
  }

  async #raw(commit: string, path: string, signal: AbortSignal): Promise<Uint8Array | undefined> {
    for (let tries = 1; ; tries++) {
      const { response, read } = await this.#download(`${this.#hosts.raw}/${this.name}/${commit}/${encodePath(path)}`, {
        signal,
      });
      if (response.ok) return read();
      if (response.status === 404) return undefined;
      if (tries === RAW_TRIES || (response.status !== 429 && response.status < 500))
        throw rawRefusal(response.status, path);
      await sleep(1000 * Math.min(Number(response.headers.get('retry-after')) || 2 ** tries / 2, LONGEST_WAIT_S));
    }
  }

  notFound(): TidemarkError {
    return this.hasToken
      ? new TidemarkError(
          'repo-not-found',
          `GitHub has no repository ${this.name} that this token may read. Check the spelling.`,
        )
      : new TidemarkError(
          'auth-required',
          `Repository ${this.name} was not found on GitHub: it is private, or it does not exist. Enter a token, or check the URL.`,
        );
  }

  #download(url: string, init: RequestInit): Promise<Download> {
    return download(url, {
      ...init,
      host: new URL(url).host,
      idleTimeoutMs: 15_000,
      maxBytes: 2 ** 26,
      cache: 'no-store',
      credentials: 'omit',
    });
  }

  #rateLimitError(until: number): TidemarkError {
    const advice = this.hasToken ? '' : ' A token raises it from 60 requests an hour to 5,000.';
    return new TidemarkError(
      'rate-limited',
      `GitHub's rate limit for its API is spent, and returns at ${clockTime(new Date(until).toISOString())}.${advice}`,
    );
  }
}
