/** Opens the side panel. Chrome allows that, and a permission prompt, only before a handler's first `await`. */
import { repoPageAt } from '../core/source/repo-page';
import { askToReach } from './hosts';
import { type PanelRequest, queuePanelRequests } from './panel-requests';

const sendToPanel = queuePanelRequests();

function openPanel(windowId: number, request: PanelRequest): void {
  void chrome.sidePanel.open({ windowId });
  sendToPanel(windowId, request);
}

chrome.runtime.onInstalled.addListener(() => {
  chrome.contextMenus.create({
    id: 'search',
    title: 'Search Tidemark for “%s”',
    contexts: ['selection'],
    documentUrlPatterns: ['https://*/*', 'http://*/*', 'file:///*'],
  });
  void chrome.omnibox.setDefaultSuggestion({ description: 'Search the code in Tidemark for <match>%s</match>' });
});

chrome.action.onClicked.addListener(async ({ windowId, url }) => {
  openPanel(windowId, { type: 'look' });
  const page = repoPageAt(url);
  if (!url || !page) return;
  // On other sites the panel offers a button instead, so that the click raises no unexpected permission prompt.
  if (page.isOnCodeHost) await askToReach(page.url);
  sendToPanel(windowId, { type: 'index', url });
});

chrome.contextMenus.onClicked.addListener(({ selectionText = '' }, tab) => {
  if (tab) openPanel(tab.windowId, { type: 'selection', text: selectionText });
});

chrome.omnibox.onInputEntered.addListener((query) =>
  // A callback still counts as the user's gesture, and a promise does not.
  chrome.windows.getLastFocused(({ id }) => id !== undefined && openPanel(id, { type: 'search', query })),
);
