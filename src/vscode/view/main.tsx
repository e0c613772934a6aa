import '../../ui/styles/base.css';
import '../../ui/app/app.css';
import '../../ui/repos/repos.css';
import { type ReactNode, StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { pageOf } from '../../client/address';
import { connect } from '../../client/connect';
import * as state from '../../client/state';
import { type Exit, NO_FILE, NO_PAGE, navigate, setExits, type View, view } from '../../client/view';
import { formatView, parseView } from '../../client/view-format';
import { Dialogs } from '../../ui/app/dialogs';
import { Page } from '../../ui/app/Page';
import { Toast } from '../../ui/app/toast';
import { useObserved } from '../../ui/controls/hooks';
import { getState, onMessage, SURFACE, serviceInEditor, setState, tell } from './editor';
import { SideBar } from './SideBar';
import './editor.css';

/** Files open in an editor, comparisons, logs and maps in an editor tab, and queries in the side bar. */
function exitFor(changes: Partial<View>, next: View): Exit | undefined {
  const { in: repoId, file: path, lines, at } = next;
  if (changes.file && repoId && path) {
    const isOnDisk = !at && state.repos.get()?.find(({ id }) => id === repoId)?.source.kind === 'folder';
    return {
      take() {
        tell({ type: 'open', place: { repoId, path, lines, at } });
        // The side bar navigates too, so that it marks the hit as open.
        if (SURFACE === 'side-bar' && isOnDisk) navigate(changes, { here: true });
      },
    };
  }
  const meant = pageOf(next) ? 'page' : 'side-bar';
  if (meant === SURFACE) return undefined;
  return { take: () => tell(meant === 'page' || next.q ? { type: 'show', on: meant, changes } : { type: 'close' }) };
}

function EditorTabPage(): ReactNode {
  const [repos, shown] = [useObserved(state.repos), useObserved(view)];
  const repo = repos?.find(({ id }) => id === pageOf(shown));
  return (
    <main className="workspace">
      {repos && repo && <Page repo={repo} repos={repos} view={shown} />}
      {repos && !repo && pageOf(shown) && <p className="crashed">This folder has no index any more.</p>}
    </main>
  );
}

setExits(exitFor);
navigate(parseView(getState()?.['view.v1'] ?? ''), { here: true });
view.subscribe(() => setState({ 'view.v1': formatView(view.get()) }));
onMessage('show', ({ changes }) => navigate({ ...NO_PAGE, ...NO_FILE, ...changes }, { here: true }));
connect(serviceInEditor());
createRoot(document.getElementById('root') as HTMLElement).render(
  <StrictMode>
    <div className="app">
      {SURFACE === 'side-bar' ? <SideBar /> : <EditorTabPage />}
      <Dialogs />
      <Toast />
    </div>
  </StrictMode>,
);
