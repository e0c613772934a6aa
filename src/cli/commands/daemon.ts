/** `open` and `stop`. */
import { delimiter } from 'node:path';
import { proxiesFromEnvironment } from '../../adapters/node/git-network';
import { trustedPath } from '../../adapters/node/program-path';
import { filterText } from '../../core/query/tokens';
import { stopDaemon } from '../../daemon/client';
import type { PageAddress } from '../../daemon/protocol';
import type { Repo } from '../../engine/api';
import { Codebase } from '../codebase';
import { folderTarget, isNoProject, type Target } from '../target';
import { type PrintOptions, shell } from './output';

/** The page searches every repo, unless the query names one. */
function viewOf(repo: Repo | undefined, all: readonly Repo[]): string {
  if (!repo || all.length < 2) return '';
  const isUnique =
    all.filter(({ name }) => `/${name}`.toLowerCase().endsWith(`/${repo.name.toLowerCase()}`)).length === 1;
  return String(new URLSearchParams({ q: `${filterText('repo', isUnique ? repo.name : repo.id)} ` }));
}

/** The launchers find programs through the working directory and PATH, so neither may lead into a project. */
async function openBrowser(url: string, opened: Target | undefined): Promise<void> {
  const projects = [folderTarget('.'), opened]
    .flatMap((target) => (target?.kind === 'folder' ? target.top : []))
    .filter((top) => !isNoProject(top));
  process.env.PATH = trustedPath(process.env, projects).join(delimiter);
  // Any user can write to the root of a disk on Windows.
  process.chdir(process.env.SystemRoot ?? '/');
  await (await import('open')).default(url);
}

export async function open(folder: string | undefined, options: PrintOptions & { browser: boolean }): Promise<number> {
  const target = folder === undefined ? undefined : folderTarget(folder);
  const { client } = shell.openSession();
  const { address, view, closed } = await client.use(async (service) => {
    const begun = target && (await new Codebase(service, target).begin());
    const view = viewOf(begun?.repo, await service.repos());
    const address = (await service.call('servePage', [proxiesFromEnvironment(), view])) as PageAddress;
    return { address, view, closed: service.closed };
  });
  const url = `${address.origin}/#token=${address.token}${view && `&${view}`}`;
  shell.print(options, { url }, () => url);
  shell.say(['Whoever has this address can read your files through Tidemark, so keep it to yourself.']);
  if (options.browser && process.stdout.isTTY)
    await openBrowser(address.origin + address.ticket, target).catch(() => shell.say(['Open it in a browser.']));
  // Without a daemon, the page lives as long as this command.
  if (client.ownsCache) await closed;
  return 0;
}

export async function stop(options: PrintOptions): Promise<number> {
  const stopped = await stopDaemon();
  shell.print(options, { processId: stopped?.processId ?? null }, () => {
    if (!stopped) return 'No daemon is running.';
    return stopped.hasAnswered
      ? `Stopped the daemon, process ${stopped.processId}.`
      : `The daemon, process ${stopped.processId}, does not answer. It no longer holds the cache, and ends if it wakes.`;
  });
  return 0;
}
