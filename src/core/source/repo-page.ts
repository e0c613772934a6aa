/** Which repo a browser's tab is showing, from its address alone. */
import { hostOf } from './host-links';
import { parseRemoteAddress, type RemoteAddress } from './remote-address';

export interface RepoPage extends RemoteAddress {
  /** An address that `addRemote` reads as this repo and ref. */
  page: string;
  /** The address is recognisably a code host's. A path like `/one/two` alone could be on any site. */
  isOnCodeHost: boolean;
}

/** GitHub, GitLab or Gitea reserve these first path segments, so they are not owners. */
const RESERVED_NAMES =
  /^(-|admin|api|assets|dashboard|explore|groups|help|issues|login|milestones|notifications|org|pulls|repo|search|users?)$/;
const RESERVED_ON_GITHUB =
  /^(about|account|apps|codespaces|collections|copilot|enterprises?|events|features|marketplace|new|orgs|organizations|resources|security|sessions|settings|solutions|sponsors|topics|trending)$/;
/** Matches a repo's pages that show no particular ref. On GitLab, `/-/` marks such pages instead. */
const PAGE_WITHOUT_REF =
  /^(\/[^/]+\/.+?)\/(actions|activity|branches|commits|compare|find|forks|graph|issues|labels|milestones?|packages|projects|pulls|releases|search|settings|stars|tags|watchers|wiki)(\/|$)/;
const ONLY_ON_CODE_HOSTS = /\/-\/|\/(src|commits|blame)\/(branch|tag|commit)\/|\/pulls\/\d/;

export function repoPageAt(address: string | undefined): RepoPage | undefined {
  const url = URL.parse(address ?? '');
  if (!url || !/^https?:$/.test(url.protocol) || /^(docs|gist|about|raw)\./.test(url.host)) return undefined;
  const [owner, name] = url.pathname.split('/').filter(Boolean);
  const isReserved = RESERVED_NAMES.test(owner) || (url.host.includes('github') && RESERVED_ON_GITHUB.test(owner));
  // Each host reserves only some of the names, so a path to a tree or file is accepted anyway.
  if (!name || name === '-' || (isReserved && !/\/src\/(branch|tag|commit)\/|\/(tree|blob)\/./.test(url.pathname)))
    return undefined;
  // Blame and log pages name a ref too, so they are rewritten as file and tree pages.
  const path = url.pathname
    .replace(/^((?:\/[^/]+){2}|.+?\/-)\/blame\/(?!(?:branch|tag|commit)\/)/, '$1/blob/')
    .replace(/^((?:\/[^/]+){2}|.+?\/-)\/commits\/(?!(?:branch|tag|commit)\/)(?=.)/, '$1/tree/');
  try {
    const page = url.origin + path + url.search;
    const read = parseRemoteAddress(page);
    const isWhole = read.refAndFolder.length > 0 || read.pull !== undefined || path.includes('/-/');
    const cut = isWhole ? undefined : PAGE_WITHOUT_REF.exec(path)?.[1];
    const isOnCodeHost = (hostOf(page).kind !== undefined && !/\.io$/.test(url.host)) || ONLY_ON_CODE_HOSTS.test(path);
    return cut
      ? { ...parseRemoteAddress(url.origin + cut), page: url.origin + cut, isOnCodeHost }
      : { ...read, page, isOnCodeHost };
  } catch {
    return undefined;
  }
}
