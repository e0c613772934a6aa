/** Keeps the panel on the repo of the tab beside it, and opens files in that tab. */
import { Observable } from '../client/observable';
import { tidemark } from '../client/page-api';
import * as state from '../client/state';
import { type Exit, NO_FILE, NO_PAGE, navigate, type View, view } from '../client/view';
import { debounced } from '../core/async';
import { isWithin } from '../core/paths';
import { codeHostUrl } from '../core/source/host-links';
import { isCommitId, mayBeCommitId, parseRemoteAddress } from '../core/source/remote-address';
import { type RepoPage, repoPageAt } from '../core/source/repo-page';
import type { Repo } from '../engine/api';
import { pullView } from '../ui/history/links';

const WAIT_MS = { quiet: 300, longest: 2000 };

/** Undefined if the tab is not on a repo's page, or Chrome hides its URL. */
export const pageInTab = new Observable<RepoPage | undefined>(undefined);

let tab: chrome.tabs.Tab | undefined;
/** The commit at which the panel last opened a file in the tab. Pages at this commit do not change the panel's view. */
let lastOpenedCommit: string | undefined;
let lastShown = '';

/** GitHub, GitLab and Bitbucket ignore the case of a repo's name. */
const isOfRepo = (page: RepoPage | undefined, { source }: Repo): boolean =>
  source.kind === 'remote' && parseRemoteAddress(source.url).identity.toLowerCase() === page?.identity.toLowerCase();

function isOfRef({ refAndFolder, refKind }: RepoPage, { ref, defaultBranch, source, index }: Repo): boolean {
  const [first] = refAndFolder;
  if (first === undefined || first === 'HEAD') return ref === (defaultBranch ?? ref);
  if (mayBeCommitId(first) && (index?.commit ?? ref)?.startsWith(first.toLowerCase())) return true;
  const isOfKind = !refKind || ('ref' in source && source.ref.startsWith(`refs/${refKind}/`));
  return isOfKind && isWithin(refAndFolder.join('/').replace(/^refs\/(heads|tags)\//, ''), ref ?? '');
}

/** Picks the repo to show beside a page. `isExact` is false if it is missing, on another ref, or only one folder. */
export function indexFor(page: RepoPage, repos: readonly Repo[]): { repo?: Repo; isExact: boolean } {
  const shown = (repo: Repo): number => Number(repo.id === view.get().in);
  const own = repos.filter((repo) => isOfRepo(page, repo)).sort((a, b) => shown(b) - shown(a));
  const exact = own.find((repo) => !repo.root && isOfRef(page, repo));
  return { repo: exact ?? own[0], isExact: exact !== undefined };
}

export const wasOpenedByPanel = ({ refAndFolder }: RepoPage): boolean =>
  lastOpenedCommit !== undefined && refAndFolder[0] === lastOpenedCommit;

/** Navigates only once for each repo or pull request, so that the user can then go elsewhere in the panel. */
function showTabRepo(): void {
  const page = pageInTab.get();
  const repo = page && indexFor(page, state.repos.get() ?? []).repo;
  if (!page || !repo || lastShown === `${repo.id} ${page.pull}` || (lastShown && wasOpenedByPanel(page))) return;
  lastShown = `${repo.id} ${page.pull}`;
  const scope = view.get().q.trim() ? { on: repo.id, alone: true } : {};
  navigate({ ...NO_PAGE, ...NO_FILE, in: repo.id, ...scope, ...(page.pull && pullView(repo.id, page.pull)) });
}

/** A freshly loaded page shows the host's newest commits, so the repo's freshness is checked again. */
const recheck = debounced(
  async () => {
    const page = pageInTab.get();
    const repo = page && indexFor(page, state.repos.get() ?? []).repo;
    if (!repo?.index || repo.awaitsConsent) return;
    // The repo's card shows any failure.
    tidemark.check(repo.id).catch(() => {});
    if (page?.pull && view.get().head === page.pull) state.historyEpoch.set(state.historyEpoch.get() + 1);
  },
  () => WAIT_MS,
);

/** Returns a function that reads the tab again. With `resetView`, it also takes the panel back to the tab's repo. */
export function watchTab(windowId: number): (options?: { resetView: boolean }) => Promise<void> {
  const readTab = async ({ resetView } = { resetView: false }): Promise<void> => {
    const before = tab?.url;
    [tab] = await chrome.tabs.query({ active: true, windowId });
    if (resetView) lastShown = '';
    if (tab?.url !== before) pageInTab.set(repoPageAt(tab?.url));
    showTabRepo();
    recheck();
  };
  chrome.tabs.onActivated.addListener(() => void readTab());
  chrome.tabs.onUpdated.addListener(
    (_, { url, status }, changed) =>
      void (changed.active && changed.windowId === windowId && (url || status) && readTab()),
  );
  chrome.permissions.onAdded.addListener(() => void readTab());
  state.repos.subscribe(showTabRepo);
  return readTab;
}

/** A file chosen from a list opens on its code host. A file chosen in the panel's viewer opens in that viewer. */
export function exitFor(changes: Partial<View>, { in: repoId, file, lines, at }: View): Exit | undefined {
  const repo = state.repos.get()?.find(({ id }) => id === repoId);
  const commit = at ?? (repo?.index ?? repo?.lastBuild)?.commit;
  const isFromList = changes.file && 'lines' in changes && !view.get().file && !('side' in changes || changes.blame);
  if (!isFromList || !file || repo?.source.kind !== 'remote' || !commit || !isCommitId(commit)) return undefined;
  const url = codeHostUrl(repo.source.url, commit, file, lines);
  return {
    href: url,
    take() {
      lastOpenedCommit = commit;
      // Any other page may hold unsaved input, so the file opens in a new tab.
      const isOnRepo = isOfRepo(pageInTab.get(), repo);
      void (isOnRepo ? chrome.tabs.update(tab?.id, { url }) : chrome.tabs.create({ url, windowId: tab?.windowId }));
    },
  };
}
