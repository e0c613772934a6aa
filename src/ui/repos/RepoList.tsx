import { PanelLeftClose, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { homeView } from '../../client/view';
import type { AddRemoteOptions, Repo } from '../../engine/api';
import { showDialog } from '../app/dialogs';
import { Dialog } from '../controls/Dialog';
import { IconButton } from '../controls/IconButton';
import { ViewLink } from '../controls/ViewLink';
import { UpdateAll } from '../freshness/UpdateAll';
import { AddRemoteForm } from './AddRemoteForm';
import { CardsStatus } from './CardsStatus';
import { bySource } from './labels';
import { RepoCard } from './RepoCard';
import './repos.css';

export function showAddRepo(first?: AddRemoteOptions): void {
  showDialog((close) => (
    <Dialog title="Add a repo" onClose={close}>
      <AddRemoteForm first={first} onAdded={close} />
    </Dialog>
  ));
}

interface Props {
  repos: Repo[];
  current: string | undefined;
  /** On a phone, the others would push its page off the screen. */
  showsOnlyCurrent: boolean;
  onFold: (() => void) | undefined;
}

export function RepoList({ repos, current, showsOnlyCurrent, onFold }: Props): ReactNode {
  return (
    <section className="repos" aria-label="Repos">
      <header className="pane-header">
        <h2 className="grow">
          {showsOnlyCurrent && repos.length > 1 ? (
            <ViewLink className="link" to={homeView(undefined)}>
              All {repos.length} repos
            </ViewLink>
          ) : (
            'Repos'
          )}
        </h2>
        <UpdateAll repos={repos} />
        <button type="button" className="quiet" onClick={() => showAddRepo()}>
          <Plus size={14} /> Add repo
        </button>
        {onFold && <IconButton icon={PanelLeftClose} label="Fold the repos" onClick={onFold} />}
      </header>
      <ul className="repo-list">
        {bySource(repos)
          .filter(({ id }) => !showsOnlyCurrent || id === current)
          .map((repo) => (
            <RepoCard key={repo.id} repo={repo} isCurrent={repo.id === current} />
          ))}
      </ul>
      <CardsStatus repos={repos} />
    </section>
  );
}
