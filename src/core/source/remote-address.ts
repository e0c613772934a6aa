/** Reads whatever people paste for a repository. */
import { TidemarkError } from '../errors';
import { readCloneCommand } from './clone-command';
import { type RefKind, readHostPage, webAddressOf } from './host-pages';

export interface RemoteAddress {
  /** The URL for git requests: http or https, without credentials. */
  url: string;
  /** This is equal for all spellings of one repository's address. */
  identity: string;
  name: string;
  /** `USER:PASSWORD`, taken out of the URL so that it is never shown or stored with it. */
  token?: string;
  /** The text before the `@` if there is no password. It can be a user name or a token. */
  user?: string;
  /** A web page's ref and optional path, split at slashes. Only the remote's refs tell where the ref ends. */
  refAndFolder: string[];
  refKind?: RefKind;
  /** For the page of a pull or merge request: its ref, or null where the host gives it none. */
  pull?: string | null;
}

/** On these hosts a repository is always `owner/name`, in any letter case, and longer paths are its web pages. */
const TWO_PART_HOSTS = new Set(['github.com', 'bitbucket.org', 'codeberg.org']);

export function parseRemoteAddress(pasted: string): RemoteAddress {
  const { address, branch } = readCloneCommand(pasted.trim());
  const url = toWebUrl(address);
  const host = url?.host.replace(/^www\.(?=github\.com$|gitlab\.com$)/, '');
  const fullPath = url?.pathname.split('/').filter(Boolean).join('/');
  if (!url || !host || !fullPath || (TWO_PART_HOSTS.has(host) && !fullPath.includes('/'))) throw notAnAddress(pasted);

  const { repo, shown = '', refKind, pull } = readHostPage(host, fullPath, url.searchParams);
  const path = TWO_PART_HOSTS.has(host) ? repo.split('/').slice(0, 2).join('/') : repo;
  const bare = path.replace(/\.git$/i, '');
  const knownHost = TWO_PART_HOSTS.has(host) || host === 'gitlab.com';
  try {
    const [user, password] = [url.username, url.password].map(decodeURIComponent);
    const rest = shown.split('/').filter(Boolean).map(decodeURIComponent);
    return {
      url: `${url.protocol}//${host}/${knownHost ? `${bare}.git` : path}`,
      identity: `${host}/${knownHost ? bare.toLowerCase() : bare}`,
      name: decodeURIComponent(bare.replace('_git/', '').split('/').slice(-2).join('/')),
      ...(password ? { token: `${user}:${password}` } : user && { user }),
      refAndFolder: branch?.split('/') ?? (String(rest) === 'HEAD' ? [] : rest),
      refKind,
      ...(pull !== undefined && { pull }),
    };
  } catch {
    throw notAnAddress(pasted);
  }
}

function toWebUrl(text: string): URL | undefined {
  const ssh = /^(?:git\+)?(?:ssh|git):\/\/(?:[^@/]+@)?([^/:]+)(?::(\d+))?\/(.+)$/i.exec(text);
  const scp = /^[\w.-]+@([^/:]+):(.+)$/.exec(text);
  let candidate = text.replace(/^git\+/, '');
  if (ssh) candidate = webAddressOf(ssh[1], ssh[2], ssh[3]);
  else if (scp) candidate = webAddressOf(scp[1], undefined, scp[2]);
  else if (/^(localhost|127\.0\.0\.1)(:\d+)?\//.test(text)) candidate = `http://${text}`;
  else if (/^[\w-]+\/[\w.-]+(\/|$)/.test(text)) candidate = `https://github.com/${text}`;
  else if (/^[\w-]+(\.[\w-]+)+(:\d+)?\//.test(text)) candidate = `https://${text}`;
  return /^https?:\/\/\S+$/i.test(candidate) && URL.canParse(candidate) ? new URL(candidate) : undefined;
}

function notAnAddress(pasted: string): TidemarkError {
  const shown = pasted
    .trim()
    .replace(/[^/@\s]+@/, '')
    .slice(0, 200);
  return new TidemarkError(
    'bad-url',
    `“${shown}” is not a git repository URL. Use owner/repo for GitHub, or a full URL such as https://gitlab.com/group/project.`,
  );
}

export function shortRef(fullRef: string): string {
  return fullRef.replace(/^refs\/(heads|tags)\//, '');
}

/** Returns undefined unless the ref is a branch, a tag or a remote-tracking branch. */
export function refOf(
  fullName: string,
): { name: string; fullName: string; kind: 'branch' | 'tag' | 'remote' } | undefined {
  const [, space, name] = /^refs\/(heads|tags|remotes)\/(.+)(?<!\/HEAD)$/.exec(fullName) ?? [];
  return name
    ? { name, fullName, kind: space === 'heads' ? 'branch' : space === 'tags' ? 'tag' : 'remote' }
    : undefined;
}

export function isCommitId(ref: string): boolean {
  return /^[0-9a-f]{40}$/.test(ref);
}

/** Accepts a full commit id, or an abbreviation at least as long as git's default. */
export function mayBeCommitId(ref: string): boolean {
  return /^[0-9a-f]{7,40}$/i.test(ref);
}

/** Converts a remote from git's config to a web URL without credentials. A local path gives undefined. */
export function webUrlOfRemote(url: string): string | undefined {
  try {
    return /[@:]/.test(url) ? parseRemoteAddress(url).url : undefined;
  } catch {
    return undefined;
  }
}
