/** The banner under the search box offers to index the tab's repo, and shows how fresh the repo in view is. */
import { type ReactNode, useEffect, useRef } from 'react';
import { pageOf, repoInView } from '../client/address';
import { isNarrow } from '../client/narrow';
import { Observable } from '../client/observable';
import { tidemark } from '../client/page-api';
import * as state from '../client/state';
import { steadyView } from '../client/view';
import type { RepoPage } from '../core/source/repo-page';
import type { Repo } from '../engine/api';
import { Form } from '../ui/controls/Form';
import { useAction, useLoaded, useObserved } from '../ui/controls/hooks';
import { Problem } from '../ui/controls/Problem';
import { RepoCard } from '../ui/repos/RepoCard';
import { TokenFields, tokenIn, useAsksForToken } from '../ui/repos/TokenDialog';
import { askToReach, mayReach } from './hosts';
import { indexFor, pageInTab, wasOpenedByPanel } from './tab';

/** The URL of the page on which the user clicked the toolbar button, until its repo's form has been submitted. */
export const pageToIndex = new Observable<string | undefined>(undefined);

const permissionEpoch = new Observable(0);
for (const event of [chrome.permissions.onAdded, chrome.permissions.onRemoved])
  event.addListener(() => permissionEpoch.set(permissionEpoch.get() + 1));

function useMayReach(url: string): boolean | undefined {
  return useLoaded(() => mayReach(url), [url, useObserved(permissionEpoch)]).value;
}

export function TabBanner(): ReactNode {
  const [repos, page, shown] = [useObserved(state.repos), useObserved(pageInTab), useObserved(steadyView)];
  const narrow = useObserved(isNarrow);
  if (!repos) return null;
  const found = page && indexFor(page, repos);
  const repo = repos.find(({ id }) => id === (pageOf(shown) ?? shown.on)) ?? repoInView(shown);
  // The home page and a wide panel already show the card, and an open file needs the space.
  const showsCard = narrow && !shown.file && (shown.q.trim() || pageOf(shown));
  return (
    <aside className="tab-banner" aria-label="This tab">
      {page && found && !found.isExact && <Offer key={page.identity} page={page} other={found.repo} />}
      {repo?.source.kind === 'remote' && <Permission repo={repo} url={repo.source.url} />}
      {repo && showsCard && (
        <ul>
          <RepoCard repo={repo} isCurrent={false} />
        </ul>
      )}
    </aside>
  );
}

function Offer({ page, other }: { page: RepoPage; other: Repo | undefined }): ReactNode {
  const form = useRef<HTMLDivElement>(null);
  const add = useAction((typed: FormData) => tidemark.addRemote({ url: page.page, root: '/', ...tokenIn(typed) }));
  const [isAllowed, shouldIndex] = [useMayReach(page.url), useObserved(pageToIndex) === page.page];
  useEffect(() => {
    if (!shouldIndex) return;
    pageToIndex.set(undefined);
    form.current?.querySelector('form')?.requestSubmit();
  }, [shouldIndex]);
  const [asksForToken] = useAsksForToken(add.failure);
  const { host } = new URL(page.url);
  const words = other
    ? `The panel shows ${other.root ? `only ${other.root}/ on ` : ''}${other.ref}. ${other.root ? 'The whole repo' : 'This page’s branch, tag or commit'} is not indexed.`
    : page.isOnCodeHost || isAllowed
      ? `${page.name} is not indexed.`
      : `If ${page.name} on ${host} is a git repo, it can be indexed.`;
  return (
    <div ref={form} hidden={wasOpenedByPanel(page) && !add.pending && !add.failure}>
      <Form className="stack offer" onSend={add.run}>
        <div className="row">
          <p className="grow">{words}</p>
          <button type="submit" className={other ? undefined : 'primary'} disabled={add.pending}>
            {add.pending ? 'Connecting…' : other ? 'Index it' : 'Index this repo'}
          </button>
        </div>
        <Problem message={add.failure?.message} />
        {asksForToken && <TokenFields />}
      </Form>
    </div>
  );
}

function Permission({ repo, url }: { repo: Repo; url: string }): ReactNode {
  const allow = useAction(
    async () => (await askToReach(url)) && (repo.index ? tidemark.check : tidemark.update)(repo.id),
  );
  return (
    useMayReach(url) === false && (
      <Problem
        message={`Tidemark has no permission for ${new URL(url).host}, so it cannot check or update ${repo.name}.`}
      >
        <button type="button" onClick={allow.run}>
          Allow
        </button>
      </Problem>
    )
  );
}
