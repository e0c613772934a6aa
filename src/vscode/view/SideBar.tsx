import { type ReactNode, useEffect } from 'react';
import { Observable } from '../../client/observable';
import * as state from '../../client/state';
import { steadyView, view } from '../../client/view';
import { counted } from '../../core/wording';
import { focusSearch } from '../../ui/app/focus';
import { Guarded } from '../../ui/controls/Guarded';
import { useObserved } from '../../ui/controls/hooks';
import { Notice } from '../../ui/controls/Notice';
import { moveAlongHits } from '../../ui/search/hit-keys';
import { Results } from '../../ui/search/Results';
import { SearchBar } from '../../ui/search/SearchBar';
import { RecentSearches, SearchTips } from '../../ui/search/SearchTips';
import { type Message, onMessage, workspace } from './editor';
import { RootRow } from './RootRow';
import { SymbolImpact } from './SymbolImpact';
import '../../ui/home/home.css';

/** The impact panel covers the results until it is closed or the query changes. */
const impact = new Observable<Message<'impact'> | undefined>(undefined);
/** Incremented when the search box should take the focus. */
const focusRequests = new Observable(0);

onMessage('impact', (message) => impact.set(message));
onMessage('show', () => {
  impact.set(undefined);
  focusRequests.set(focusRequests.get() + 1);
});
let lastQuery = '';
view.subscribe(() => {
  if (view.get().q !== lastQuery) impact.set(undefined);
  lastQuery = view.get().q;
});
addEventListener('keydown', (event) => {
  if (event.defaultPrevented || event.isComposing || document.querySelector('dialog[open], [role=menu]')) return;
  if (moveAlongHits(event, focusSearch)) event.preventDefault();
});

export function SideBar(): ReactNode {
  const repos = useObserved(state.repos) ?? [];
  const { roots, unsaved = [] } = useObserved(workspace) ?? {};
  const [shown, asked, focusRequest] = [useObserved(steadyView), useObserved(impact), useObserved(focusRequests)];
  useEffect(() => void (document.hasFocus() || focusRequest > 0 ? focusSearch() : undefined), [focusRequest]);
  const askedRepo = repos.find(({ id }) => id === asked?.repoId);
  return (
    <>
      <header className="side-bar-top">
        <SearchBar repos={repos} />
        <ul aria-label="Folders">
          {roots?.map((root) => (
            <RootRow key={root.repoId ?? root.name} root={root} repos={repos} />
          ))}
        </ul>
        {roots?.length === 0 && <p className="dim">Open a folder to search it.</p>}
        {unsaved.length > 0 && (
          <Notice>
            Unsaved changes in {unsaved.length === 1 ? unsaved[0] : counted(unsaved.length, 'file')} are not searched.
          </Notice>
        )}
      </header>
      <main className="workspace">
        <Guarded name="The results" resetKey={shown}>
          {asked && askedRepo ? (
            <SymbolImpact repo={askedRepo} targets={asked.targets} onClose={() => impact.set(undefined)} />
          ) : shown.q.trim() && repos.length > 0 ? (
            <Results repos={repos} />
          ) : (
            <div className="home-side">
              <SearchTips hasSample={false} />
              <RecentSearches />
            </div>
          )}
        </Guarded>
      </main>
    </>
  );
}
