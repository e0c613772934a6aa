/** One table drives the keys, the palette and the help. */
import { isOnTeam } from '../../client/host';
import { tidemark } from '../../client/page-api';
import { closePage, homeView, navigate, view } from '../../client/view';
import type { Repo } from '../../engine/api';
import { mapView } from '../graph/links';
import { compareView, logView } from '../history/links';
import { type Command, Palette } from '../palette/Palette';
import { showAddRepo } from '../repos/AddRemoteForm';
import { showDialog } from './dialogs';
import { closeFile, focusFile, focusSearch } from './focus';
import { HelpDialog } from './HelpDialog';
import { showRepo, showSettings } from './linked-dialogs';

export function showPalette(start = ''): void {
  showDialog((close) => <Palette start={start} commandsFor={commandsFor} close={close} />);
}

export function showHelp(): void {
  showDialog((close) => <HelpDialog commands={commandsFor([])} close={close} />);
}

/** Ignores a failure, since the repo's card shows it. */
const inBackground = (work: Promise<unknown>): void => void work.catch(() => {});

const press = (button: string): void => document.querySelector<HTMLElement>(button)?.click();

/** Closes the innermost thing that is open, or else focuses the search box. */
function stepOut(): void {
  const { full, file, compare, log, map } = view.get();
  if (document.querySelector('.relations')) press('.relations [data-closes]');
  else if (full && file) navigate({ full: undefined }, { replace: true });
  else if (file) closeFile();
  else if (compare || log || map) closePage();
  else focusSearch();
}

export function commandsFor(repos: readonly Repo[]): Command[] {
  return [
    { label: 'Search', keys: '/', run: focusSearch },
    { label: 'Go to file', keys: 't', run: () => showPalette('/') },
    { label: 'Go to symbol', keys: '@', run: () => showPalette('@') },
    { label: 'Move into the open file', keys: 'f', run: focusFile },
    { label: 'Let the file fill the window, or stop', keys: 'w', run: () => press('#fill') },
    { label: 'Close the references, then the file, then the page beside it', keys: 'Escape', run: stepOut },
    { label: 'Blame the open file, or stop', keys: 'b', run: () => press('#blame') },
    { label: 'Next changed file or frame', keys: 'n', run: () => press('#next-file, #next-frame') },
    { label: 'Previous changed file or frame', keys: 'p', run: () => press('#previous-file, #previous-frame') },
    ...(isOnTeam ? [] : [{ label: 'Add a repo', keys: 'a', run: () => showAddRepo() }]),
    { label: 'Show the palette', keys: 'Ctrl+K', run: () => showPalette() },
    { label: 'Show the keys', keys: '?', run: showHelp },
    ...(isOnTeam ? [] : [{ label: 'Settings', keys: ',', run: showSettings }]),
    ...(['hybrid', 'keyword', 'meaning'] as const).map((mode) => ({
      label: `Search mode: ${mode}`,
      run: () => navigate({ mode }),
    })),
    ...repos.flatMap(({ id, name, ref }, i) =>
      Object.entries({
        ...(!isOnTeam && {
          Update: () => inBackground(tidemark.update(id)),
          Check: () => inBackground(tidemark.check(id)),
        }),
        'Home of': () => navigate(homeView(id)),
        'Map of': () => navigate(mapView(id)),
        Compare: () => navigate(compareView(id)),
        ...(repos[i].hasHistory && { 'Log of': () => navigate(logView(id)) }),
        'Files of': () => showRepo(id, 'Files'),
      }).map(([verb, run]) => ({ label: `${verb} ${name} ${ref ?? ''}`, run })),
    ),
  ];
}
