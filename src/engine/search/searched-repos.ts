/** The repos as the searcher last read them, and each client's views of them. */
import { remembered } from '../../core/collections';
import type { Preferences } from '../api';
import { folderIdOf, patternsOf, type RepoView, viewOf } from '../gate/views';
import type { Client, SearchPorts } from '../ports';
import { readPreferences } from '../storage/read';
import type { RepoRecord } from '../storage/records';
import { readRepos } from '../storage/repo-table';

interface Stored {
  repos: RepoRecord[];
  preferences: Preferences;
  /** Views are cached by the client's `exclude`. An environment's are not, since its ignore files can change. */
  views: Map<string, Promise<RepoView[]>>;
}

export class SearchedRepos {
  readonly #ports: SearchPorts;
  readonly #onRead: (repos: RepoRecord[]) => void;
  #stored: Promise<Stored> | undefined;

  constructor(ports: SearchPorts, onRead: (repos: RepoRecord[]) => void) {
    this.#onRead = onRead;
    this.#ports = ports;
  }

  forget(): void {
    this.#stored = undefined;
  }

  async viewsFor(client: Client): Promise<RepoView[]> {
    const { store } = this.#ports;
    this.#stored ??= Promise.all([readRepos(store), readPreferences(store)]).then(([repos, preferences]) => {
      this.#onRead(repos);
      return { repos, preferences, views: new Map() };
    });
    const { repos, preferences, views } = await this.#stored;
    const view = async (repo: RepoRecord): Promise<RepoView> => {
      const folderId = folderIdOf(repo);
      const folder = folderId === undefined ? undefined : repos.find(({ id }) => id === folderId);
      return viewOf(repo, {
        preferences,
        folder,
        clients: await patternsOf(this.#ports, client, (folder ?? repo).path),
      });
    };
    const all = (): Promise<RepoView[]> => Promise.all(repos.map(view));
    return client.environment ? all() : remembered(views, JSON.stringify(client.exclude ?? []), all);
  }
}
