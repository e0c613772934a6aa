/** `open` and `stop`. */
import { proxiesFromEnvironment } from '../../adapters/node/git-network';
import { filterText } from '../../core/query/tokens';
import { stopDaemon } from '../../daemon/client';
import type { PageAddress } from '../../daemon/protocol';
import type { Repo } from '../../engine/api';
import { Codebase } from '../codebase';
import { folderTarget } from '../target';
import { openSession, type Printing, print, say } from './output';

/** The page searches every repo, unless the query names one. */
function viewOf(repo: Repo | undefined, all: readonly Repo[]): string {
  if (!repo || all.length < 2) return '';
  const isUnique =
    all.filter(({ name }) => `/${name}`.toLowerCase().endsWith(`/${repo.name.toLowerCase()}`)).length === 1;
  return String(new URLSearchParams({ q: `${filterText('repo', isUnique ? repo.name : repo.id)} ` }));
}

export async function open(folder: string | undefined, options: Printing & { browser: boolean }): Promise<number> {
  const target = folder === undefined ? undefined : folderTarget(folder);
  const { client } = openSession();
  const { address, view, closed } = await client.use(async (service) => {
    const begun = target && (await new Codebase(service, target).begin());
    const view = viewOf(begun?.repo, await service.repos());
    const address = (await service.call('servePage', [proxiesFromEnvironment(), view])) as PageAddress;
    return { address, view, closed: service.closed };
  });
  const url = `${address.origin}/#token=${address.token}${view && `&${view}`}`;
  print(options, { url }, () => url);
  say(['Whoever has this address can read your files through Tidemark, so keep it to yourself.']);
  if (options.browser && process.stdout.isTTY)
    await (await import('open')).default(address.origin + address.ticket).catch(() => say(['Open it in a browser.']));
  // Without a daemon, the page lives as long as this command.
  if (client.ownsCache) await closed;
  return 0;
}

export async function stop(options: Printing): Promise<number> {
  const stopped = await stopDaemon();
  print(options, { processId: stopped?.processId ?? null }, () => {
    if (!stopped) return 'No daemon is running.';
    return stopped.hasAnswered
      ? `Stopped the daemon, process ${stopped.processId}.`
      : `The daemon, process ${stopped.processId}, does not answer. It no longer holds the cache, and ends if it wakes.`;
  });
  return 0;
}
