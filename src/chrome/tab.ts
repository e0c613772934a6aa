/** The panel and the tab beside it: the panel follows the tab's repo, and sends files to the tab. */
import { Observable } from '../client/observable';
import { tidemark } from '../client/page-api';
import * as state from '../client/state';
import { type Exit, NO_FILE, NO_PAGE, navigate, type View, view } from '../client/view';
import { whenQuiet } from '../core/async';
import { isWithin } from '../core/paths';
import { codeHostUrl } from '../core/source/host-links';
import { isCommitId, mayBeCommitId, parseRemoteAddress } from '../core/source/remote-address';
import { type RepoPage, repoPageAt } from '../core/source/repo-page';
import type { Repo } from '../engine/api';
import { pullView } from '../ui/history/links';

const WAIT_MS = { quiet: 300, longest: 2000 };

/** Undefined where the tab is on no repo's page, or Chrome does not show its address. */
export const pageInTab = new Observable<RepoPage | undefined>(undefined);

let tab: chrome.tabs.Tab | undefined;
/** The commit at which the panel last opened a file. Its pages are the panel's own doing, so the view stays. */
let sentTo: string | undefined;
let followed = '';

/** All three hosts ignore the case of a repo's name. */
const isOfRepo = (page: RepoPage | undefined, { source }: Repo): boolean =>
  source.kind === 'remote' && parseRemoteAddress(source.url).identity.toLowerCase() === page?.identity.toLowerCase();

function isOfRef({ refAndFolder, refKind }: RepoPage, { ref, defaultBranch, source, index }: Repo): boolean {
  const [first] = refAndFolder;
  if (first === undefined || first === 'HEAD') return ref === (defaultBranch ?? ref);
  if (mayBeCommitId(first) && (index?.commit ?? ref)?.startsWith(first.toLowerCase())) return true;
  const isOfKind = !refKind || ('ref' in source && source.ref.startsWith(`refs/${refKind}/`));
  return isOfKind && isWithin(refAndFolder.join('/').replace(/^refs\/(heads|tags)\//, ''), ref ?? '');
}

/** The index to show beside a page. `isExact` is false if that is of another ref, or of one folder only. */
export function indexFor(page: RepoPage, repos: readonly Repo[]): { repo?: Repo; isExact: boolean } {
  const shown = (repo: Repo): number => Number(repo.id === view.get().in);
  const own = repos.filter((repo) => isOfRepo(page, repo)).sort((a, b) => shown(b) - shown(a));
  const exact = own.find((repo) => !repo.root && isOfRef(page, repo));
  return { repo: exact ?? own[0], isExact: exact !== undefined };
}

export const isOwnDoing = ({ refAndFolder }: RepoPage): boolean => sentTo !== undefined && refAndFolder[0] === sentTo;

/** It acts once for each repo or pull request, so that the reader can go elsewhere in the panel. */
function follow(): void {
  const page = pageInTab.get();
  const repo = page && indexFor(page, state.repos.get() ?? []).repo;
  if (!page || !repo || followed === `${repo.id} ${page.pull}` || (followed && isOwnDoing(page))) return;
  followed = `${repo.id} ${page.pull}`;
  const scope = view.get().q.trim() ? { on: repo.id, alone: true } : {};
  navigate({ ...NO_PAGE, ...NO_FILE, in: repo.id, ...scope, ...(page.pull && pullView(repo.id, page.pull)) });
}

/** A page that has just been loaded shows the host's newest commits, and the panel must not lag behind it. */
const recheck = whenQuiet(
  async () => {
    const page = pageInTab.get();
    const repo = page && indexFor(page, state.repos.get() ?? []).repo;
    if (!repo?.index || repo.awaitsConsent) return;
    // Its card shows how that went.
    tidemark.check(repo.id).catch(() => {});
    if (page?.pull && view.get().head === page.pull) state.historyEpoch.set(state.historyEpoch.get() + 1);
  },
  () => WAIT_MS,
);

/** Gives how to look at the tab again. With `anew`, the panel goes back to the tab's repo wherever it is. */
export function followTab(windowId: number): (options?: { anew: boolean }) => Promise<void> {
  const look = async ({ anew } = { anew: false }): Promise<void> => {
    const before = tab?.url;
    [tab] = await chrome.tabs.query({ active: true, windowId });
    if (anew) followed = '';
    if (tab?.url !== before) pageInTab.set(repoPageAt(tab?.url));
    follow();
    recheck();
  };
  chrome.tabs.onActivated.addListener(() => void look());
  chrome.tabs.onUpdated.addListener(
    (_, { url, status }, changed) =>
      void (changed.active && changed.windowId === windowId && (url || status) && look()),
  );
  chrome.permissions.onAdded.addListener(() => void look());
  state.repos.subscribe(follow);
  return look;
}

/** A file that is reached from a list opens on its host. Within the panel's own viewer, one file leads to the next. */
export function exitFor(changes: Partial<View>, { in: repoId, file, lines, at }: View): Exit | undefined {
  const repo = state.repos.get()?.find(({ id }) => id === repoId);
  const commit = at ?? (repo?.index ?? repo?.lastBuild)?.commit;
  const isFromList = changes.file && 'lines' in changes && !view.get().file && !('side' in changes || changes.blame);
  if (!isFromList || !file || repo?.source.kind !== 'remote' || !commit || !isCommitId(commit)) return undefined;
  const url = codeHostUrl(repo.source.url, commit, file, lines);
  return {
    href: url,
    take() {
      sentTo = commit;
      // Any other page may hold something that the user is writing.
      const isOnRepo = isOfRepo(pageInTab.get(), repo);
      void (isOnRepo ? chrome.tabs.update(tab?.id, { url }) : chrome.tabs.create({ url, windowId: tab?.windowId }));
    },
  };
}
