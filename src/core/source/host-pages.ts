/** Splits the address of a code host's web page into the repository's own path and what the page shows. */

import { encodePath } from '../paths';

export type RefKind = 'heads' | 'tags';

export interface HostPage {
  /** The path that git is asked for. */
  repo: string;
  /** A ref, then maybe a path, still URL-encoded. 'HEAD' stands for the default branch. */
  shown?: string;
  /** This is set if the URL says whether its ref is a branch or a tag. */
  refKind?: RefKind;
  pull?: string | null;
}

type Reader = (parts: string[], query: URLSearchParams) => HostPage;

const KINDS: Record<string, RefKind> = {
  branch: 'heads',
  heads: 'heads',
  GB: 'heads',
  tag: 'tags',
  tags: 'tags',
  GT: 'tags',
};

const azure: Reader = ([repo, commit], query) => {
  const [, kind = '', ref = 'HEAD'] = /^(G[BTC])(.+)/.exec(query.get('version') ?? '') ?? [];
  const shown = `${commit ?? encodePath(ref)}/${encodePath(query.get('path') ?? '')}`;
  return { repo, shown, refKind: KINDS[kind] };
};

const bitbucketServer: Reader = ([context = '', owner, key, slug, page, rest = ''], query) => ({
  repo: `${context}scm/${owner === 'users' ? '~' : ''}${key.toLowerCase()}/${slug}.git`,
  shown:
    page === 'commits' && rest ? rest : `${encodePath(query.get('at') ?? 'HEAD')}/${page === 'browse' ? rest : ''}`,
});

/** GitHub's and GitLab's pages, and the ones that other hosts have modelled on them. */
const treeOrFile: Reader = ([repo, page, shown], query) => ({
  repo,
  shown: page === 'blob' ? shown.replace(/\/?[^/]*$/, '') : shown,
  refKind: page === 'releases/tag' ? 'tags' : KINDS[query.get('ref_type') ?? ''],
});

/** Each is matched against `host/path`, and the first that fits decides. */
const PAGES: [RegExp, Reader][] = [
  [/^(?!github\.com\/)[^/]+\/((?:.+?\/)?_git\/[^/]+)(?:\/commit\/(\w+))?(?:\/.*)?$/, azure],
  // Gitiles, alone or as Gerrit's plugin.
  [
    /^(?!github\.com\/)[^/]+\/(.+?)\/\+(?:log|show|doc|blame|refs)?(?:\/(.+?)(?:(?:\^|%5E)(?:!|%21).*)?)?$/i,
    ([repo, shown]) => ({ repo: repo.replace(/(^|\/)plugins\/gitiles\//, '$1'), shown }),
  ],
  [
    /^git\.sr\.ht\/(~[^/]+\/[^/]+)(?:\/(?:tree|log|refs|commit)\/(.+)|\/.*)?$/,
    ([repo, shown]) => ({ repo, shown: shown?.replace('/item/', '/') }),
  ],
  [/^[^/]+\/(~[^/]+\/[^/]+)\/tree\/(.+?)\/item\/(.+)$/, ([repo, ref, path]) => ({ repo, shown: `${ref}/${path}` })],
  [
    /^bitbucket\.org\/([^/]+\/[^/]+)\/(?:src|branch|commits(?:\/branch|\/tag)?)\/(.+)$/,
    ([repo, shown]) => ({ repo, shown }),
  ],
  [
    /^(?!github\.com\/|gitlab\.com\/)[^/]+\/([^/]+\/)?(projects|users)\/([^/]+)\/repos\/([^/]+?)(?<!\.git)(?:\/([^/]+)(?:\/(.+))?)?$/,
    bitbucketServer,
  ],
  [/^github\.com\/([^/]+\/[^/]+)\/(tree|blob|commit|releases\/tag)\/(.+)$/, treeOrFile],
  [/^[^/]+\/(.+?)\/-\/(tree|blob|commit)\/(.+)$/, treeOrFile],
  // Gitea, Forgejo and so Codeberg.
  [
    /^[^/]+\/(.+?\/.+?)\/(?:src|commits|blame)\/(branch|tag|commit)\/(.+)$/,
    ([repo, kind, shown]) => ({ repo, shown, refKind: KINDS[kind] }),
  ],
  [/^[^/]+\/(.+?\/.+?)\/(tree|blob|commit|releases\/tag)\/(.+)$/, treeOrFile],
];

/** Each pattern captures the repository's path and the request's number, which replaces the `#` in the ref. */
const PULL_PAGES: [RegExp, string | null][] = [
  [/^(.+?)\/-\/merge_requests\/(\d+)(?:\/|$)/, 'refs/merge-requests/#/head'],
  [/^(.*_git\/[^/]+)\/pullrequest\/(\d+)(?:\/|$)/, 'refs/pull/#/merge'],
  [/^(.+\/repos\/[^/]+)\/pull-requests\/(\d+)(?:\/|$)/, 'refs/pull-requests/#/from'],
  [/^([^/]+\/[^/]+)\/pull-requests\/(\d+)(?:\/|$)/, null],
  [/^((?:(?!\/(?:tree|blob|src)\/).)+?\/[^/]+)\/pulls?\/(\d+)(?:\/|\.diff$|\.patch$|$)/, 'refs/pull/#/head'],
];

export function pullNumberOf(ref: string): string | undefined {
  return /^refs\/(?:pull|merge-requests|pull-requests)\/(\d+)\//.exec(ref)?.[1];
}

/** `path` has no slash at either end. */
export function readHostPage(host: string, path: string, query: URLSearchParams): HostPage {
  for (const [pattern, ref] of PULL_PAGES) {
    const [, page, number] = pattern.exec(path) ?? [];
    if (page) return { repo: readHostPage(host, page, query).repo, pull: ref?.replace('#', number) ?? null };
  }
  for (const [pattern, read] of PAGES) {
    const parts = pattern.exec(`${host}/${path}`);
    if (parts) return read(parts.slice(1), query);
  }
  return { repo: path.replace(/\/-(\/.*)?$/, '') };
}

/** The web address of a repository that is given by its SSH address. */
export function webAddressOf(host: string, port: string | undefined, path: string): string {
  const [, organisation, project, repo] = /^v3\/([^/]+)\/([^/]+)\/([^/]+)$/.exec(path) ?? [];
  if (repo && /^(ssh\.dev\.azure|vs-ssh\.visualstudio)\.com$/.test(host))
    return `https://dev.azure.com/${organisation}/${project}/_git/${repo}`;
  // Port 7999 is Bitbucket Server's, whose web URLs have the prefix `scm/`.
  return `https://${host}/${port === '7999' ? 'scm/' : ''}${path}`;
}
