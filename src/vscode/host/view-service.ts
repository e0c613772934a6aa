/** Wraps the daemon's service for a webview, and limits it to this window's roots. */
import { assertCallName, type Call, type Calls } from '../../service/api';
import type { Workspace } from './workspace';

export function viewService(workspace: Workspace): Call {
  const { daemon } = workspace;
  const overrides: Partial<Calls> = {
    repos: () => daemon.ask(async (service) => workspace.reposAmong(await service.repos())),
    search: (query, options) =>
      daemon.ask(async (service) => {
        const all = await service.repos();
        const repoIds = workspace.roots.flatMap((root) => root.repoAmong(all)?.id ?? []);
        return service.search(query, { ...options, repoIds, withRefs: true });
      }),
    async prepare(_, options) {
      for (const { repo } of workspace.roots)
        if (repo) await daemon.ask((service) => service.prepare(repo.id, options));
    },
    // The daemon's `start` would keep all of its repos up to date, not only this window's.
    start: async () => {},
    checkSoon: async () => workspace.catchUpSoon(),
    cancel(repoId) {
      const root = workspace.roots.find(({ repo }) => repo?.id === repoId);
      if (root) root.paused = 'Its build was cancelled.';
      return daemon.ask((service) => service.cancel(repoId));
    },
  };
  return async (name, args) => {
    assertCallName(name);
    return overrides[name]
      ? Reflect.apply(overrides[name], overrides, args)
      : daemon.ask((service) => service.call(name, args));
  };
}
