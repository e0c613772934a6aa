/** The ways into the panel. Chrome opens it, or asks for a host, only before anything has been awaited. */
import { repoPageAt } from '../core/source/repo-page';
import { type Errand, holdErrands } from './errands';
import { askToReach } from './hosts';

const hand = holdErrands();

function openPanel(windowId: number, errand: Errand): void {
  void chrome.sidePanel.open({ windowId });
  hand(windowId, errand);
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
  // On another site the panel offers it, so that a click there raises no alarming question.
  if (page.isOnCodeHost) await askToReach(page.url);
  hand(windowId, { type: 'index', url });
});

chrome.contextMenus.onClicked.addListener(({ selectionText = '' }, tab) => {
  if (tab) openPanel(tab.windowId, { type: 'selection', text: selectionText });
});

chrome.omnibox.onInputEntered.addListener((query) =>
  // A callback still counts as the user's gesture, and a promise does not.
  chrome.windows.getLastFocused(({ id }) => id !== undefined && openPanel(id, { type: 'search', query })),
);
