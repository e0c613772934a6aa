/** The app in the side panel. */
import '../ui/styles/base.css';
import { ArrowLeft } from 'lucide-react';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { connect } from '../client/connect';
import { tidemark } from '../client/page-api';
import * as state from '../client/state';
import { navigate, setExits, type View } from '../client/view';
import { serviceInWorkers } from '../client/workers';
import { TidemarkError } from '../core/errors';
import { queryForSelection } from '../core/query/selected-text';
import { parseRemoteAddress } from '../core/source/remote-address';
import { repoPageAt } from '../core/source/repo-page';
import type { Service } from '../service/api';
import { App } from '../ui/app/App';
import { IconButton } from '../ui/controls/IconButton';
import { askToReach, mayReach } from './hosts';
import { receivePanelRequests } from './panel-requests';
import { pageToIndex, TabBanner } from './TabBanner';
import { exitFor, indexFor, watchTab } from './tab';
import './panel.css';

function withHostPermissions(service: Service): Service {
  return {
    ...service,
    async addRemote(options) {
      const { url } = parseRemoteAddress(options.url);
      if ((await mayReach(url)) || (await askToReach(url))) return service.addRemote(options);
      const why = `Tidemark needs your permission for ${new URL(url).host} to download from it. It reads none of its pages.`;
      throw new TidemarkError('no-permission', why);
    },
  };
}

/** A phrase that matches nothing may be a message with its values, or have lost its line breaks, so it is read as text. */
async function queryFor(selected: string): Promise<Partial<View>> {
  const query = queryForSelection(selected);
  const isPhrase = !query.readAs && query.q.startsWith('"');
  const found = isPhrase ? await tidemark.search(query.q, { limit: 1 }).catch(() => undefined) : undefined;
  return found?.hits.length === 0 ? { q: selected.trim(), readAs: 'text' } : query;
}

setExits(exitFor);
connect(withHostPermissions(serviceInWorkers()));
createRoot(document.getElementById('root') as HTMLElement).render(
  <StrictMode>
    <App actions={<IconButton icon={ArrowLeft} label="Back" onClick={() => history.back()} />} banner={<TabBanner />} />
  </StrictMode>,
);

const [{ id: windowId = chrome.windows.WINDOW_ID_CURRENT }] = await Promise.all([
  chrome.windows.getCurrent(),
  new Promise((resolve) => state.repos.subscribe(() => resolve(undefined))),
]);
const readTab = watchTab(windowId);
await readTab();
receivePanelRequests(windowId, async (request) => {
  await readTab({ resetView: request.type === 'look' });
  if (request.type === 'search') navigate({ q: request.query });
  if (request.type === 'selection') navigate(await queryFor(request.text));
  const page = request.type === 'index' && repoPageAt(request.url);
  if (page && !indexFor(page, state.repos.get() ?? []).isExact && (await mayReach(page.url)))
    pageToIndex.set(page.page);
});
