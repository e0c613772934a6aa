/** Lists an organisation's repos through its host's API. */
import picomatch from 'picomatch';
import * as v from 'valibot';
import { download } from '../adapters/http/download';
import { TidemarkError } from '../core/errors';
import { encodePath } from '../core/paths';
import { secretOf } from '../core/source/token';
import { quotedReason } from '../core/wording';
import type { OrgEntry } from './settings';

const IDLE_TIMEOUT_MS = 30_000;
const MOST_PAGES = 2000;
const PAGE_BYTES = 32 * 2 ** 20;

export interface Member {
  url: string;
  /** The full ref name of the default branch. */
  ref?: string;
  /** The git host's id for the repo, which survives a rename. */
  id?: number;
}

/** GitHub and Gitea give the first of each pair of names, and GitLab the second. */
const PAGE = v.array(
  v.object({
    id: v.optional(v.number()),
    full_name: v.optional(v.string()),
    path_with_namespace: v.optional(v.string()),
    empty: v.optional(v.boolean()),
    empty_repo: v.optional(v.boolean()),
    default_branch: v.nullish(v.string()),
  }),
);

/** `base` is the prefix of the repos' URLs. Lists are sorted oldest first, so a new repo shifts no page. */
function endpointOf({ org, type }: OrgEntry): { base: string; name: string; list: string } {
  const { origin, host, pathname } = new URL(org);
  if (type === 'gitlab') {
    const name = pathname.slice(1).replace(/^groups\//, '');
    const query = 'include_subgroups=true&with_shared=false&order_by=id&sort=asc&per_page=100';
    return { base: origin, name, list: `${origin}/api/v4/groups/${encodeURIComponent(name)}/projects?${query}` };
  }
  const name = pathname.slice(pathname.lastIndexOf('/') + 1);
  const base = org.slice(0, -name.length - 1).replace(/\/orgs$/, '');
  if (type === 'gitea') return { base, name, list: `${base}/api/v1/orgs/${name}/repos?limit=50` };
  const api = host === 'github.com' ? 'https://api.github.com' : `${base}/api/v3`;
  return { base, name, list: `${api}/orgs/${name}/repos?type=all&sort=created&direction=asc&per_page=100` };
}

/** Returns a function that tells from a repo's URL whether the entry's `skip` patterns exclude it. */
export function skipMatcher(entry: OrgEntry): (url: string) => boolean {
  const { base, name } = endpointOf(entry);
  const matches = picomatch(entry.skip, { dot: true, nocase: true });
  const pathOf = (url: string): string => decodeURIComponent(new URL(url).pathname);
  const start = pathOf(`${base}/${name}/`).length;
  return (url) =>
    matches(
      pathOf(url)
        .slice(start)
        .replace(/\.git$/, ''),
    );
}

/** Fails if any page fails. URLs are built here, not taken from replies, so the token reaches no other host. */
export async function listOrganisation(entry: OrgEntry, send: typeof fetch): Promise<Member[]> {
  const { base, list } = endpointOf(entry);
  const isSkipped = skipMatcher(entry);
  const members: Member[] = [];
  for (let number = 1; number <= MOST_PAGES; number++) {
    const { repos, hasNext } = await readPage(entry, `${list}&page=${number}`, send);
    for (const { id, full_name, path_with_namespace: path = full_name, empty, empty_repo, default_branch } of repos) {
      const url = path && `${base}/${encodePath(path)}.git`;
      if (url && !empty && !empty_repo && !isSkipped(url))
        members.push({ url, ref: default_branch ? `refs/heads/${default_branch}` : undefined, id });
    }
    // Gitea returns an empty list for a private organisation if the token is missing.
    if (number === 1 && repos.length === 0)
      throw new TidemarkError(
        'repo-not-found',
        `${entry.org} has no repo that ${entry.token ? 'the token may see' : 'is public, and the server has no token for it'}.`,
      );
    if (!hasNext) return members;
  }
  throw new TidemarkError(
    'too-large',
    `The list of ${entry.org} has more than ${MOST_PAGES} pages, which is the limit.`,
  );
}

async function readPage(
  { org, type, token }: OrgEntry,
  url: string,
  send: typeof fetch,
): Promise<{ repos: v.InferOutput<typeof PAGE>; hasNext: boolean }> {
  const { host } = new URL(url);
  const headers = { accept: 'application/json', ...(token && { authorization: `Bearer ${secretOf(token)}` }) };
  const { response, read } = await download(url, {
    host,
    send,
    headers,
    idleTimeoutMs: IDLE_TIMEOUT_MS,
    maxBytes: PAGE_BYTES,
  });
  const body = await new Response(await read()).json().catch(() => undefined);
  const { status } = response;
  if (v.is(PAGE, body) && response.ok)
    return { repos: body, hasNext: /rel="next"/.test(response.headers.get('link') ?? '') };
  const said = quotedReason(String(body?.message ?? ''));
  if (status === 429 || response.headers.get('x-ratelimit-remaining') === '0')
    throw new TidemarkError('rate-limited', `${host} allows no more requests for now.${said}`);
  if (status === 401 || status === 403)
    throw new TidemarkError(
      'auth-required',
      `${host} ${token ? 'does not let the token' : 'asks for a token to'} list ${org}.${said}`,
    );
  if (status === 404)
    throw new TidemarkError(
      'repo-not-found',
      `${host} has no organisation ${org} that ${token ? 'the token may see' : 'is public'}, or its type is not ${type}.`,
    );
  throw new TidemarkError(
    'host-error',
    `${host} answered HTTP ${status} with no list of repos for ${org}. Is its type ${type}?${said}`,
  );
}
