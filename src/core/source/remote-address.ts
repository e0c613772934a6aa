/** Reads whatever people paste for a repository. */
import { TidemarkError } from '../errors';

export interface RemoteAddress {
  /** What git is asked: http or https, without credentials. */
  url: string;
  /** The same for every spelling of one repository. */
  identity: string;
  name: string;
  /** Taken out of the URL, so that it is never shown or stored with it. */
  token?: string;
  /** From a web page's address: a ref, then maybe a folder. Only the remote's refs tell where one ends. */
  refAndFolder: string[];
}

/** Their paths ignore case, and their pages can be told from their repositories. */
const TWO_PART_HOSTS = new Set(['github.com', 'bitbucket.org', 'codeberg.org']);
const PAGE = /^(.+?\/.+?)\/(?:-\/)?(tree|blob|commit|releases\/tag|src\/(?:branch|tag|commit))\/(.+)$/;
const BITBUCKET_PAGE = /^([^/]+\/[^/]+)\/(src)\/(.+)$/;

export function parseRemoteAddress(pasted: string): RemoteAddress {
  const url = toWebUrl(pasted.trim().replace(/^git clone\s+/, ''));
  const host = url?.host.replace(/^www\.(?=github\.com$|gitlab\.com$)/, '');
  const fullPath = url?.pathname.split('/').filter(Boolean).join('/');
  if (!url || !host || !fullPath || (TWO_PART_HOSTS.has(host) && !fullPath.includes('/'))) throw notAnAddress(pasted);

  const page = (host === 'bitbucket.org' ? BITBUCKET_PAGE : PAGE).exec(fullPath);
  const parts = (page?.[1] ?? fullPath).replace(/\/-(\/.*)?$/, '').split('/');
  const path = (TWO_PART_HOSTS.has(host) ? parts.slice(0, 2) : parts).join('/');
  const bare = path.replace(/\.git$/i, '');
  const knownHost = TWO_PART_HOSTS.has(host) || host === 'gitlab.com';
  try {
    const rest = page?.[3].split('/').map(decodeURIComponent) ?? [];
    return {
      url: `${url.protocol}//${host}/${knownHost ? `${bare}.git` : path}`,
      identity: `${host}/${knownHost ? bare.toLowerCase() : bare}`,
      name: decodeURIComponent(bare.split('/').slice(-2).join('/')),
      token: url.password ? decodeURIComponent(`${url.username}:${url.password}`) : undefined,
      refAndFolder: page?.[2] === 'blob' ? rest.slice(0, -1) : rest,
    };
  } catch {
    throw notAnAddress(pasted);
  }
}

function toWebUrl(text: string): URL | undefined {
  const ssh = /^(?:git\+)?(?:ssh|git):\/\/(?:[^@/]+@)?([^/:]+)(?::\d+)?\/(.+)$/i.exec(text);
  const scp = /^[\w.-]+@([^/:]+):(.+)$/.exec(text);
  const overSsh = ssh ?? scp;
  let candidate = text.replace(/^git\+/, '');
  if (overSsh) candidate = `https://${overSsh[1]}/${overSsh[2]}`;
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

export function isCommitId(ref: string): boolean {
  return /^[0-9a-f]{40}$/.test(ref);
}
