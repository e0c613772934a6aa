import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Repo } from '../../engine/api';
import { showDialog } from '../app/dialogs';
import { Dialog } from '../controls/Dialog';
import { AddRemoteForm } from './AddRemoteForm';
import { CardsStatus } from './CardsStatus';
import { RepoCard } from './RepoCard';
import './repos.css';

export function showAddRepo(): void {
  showDialog((close) => (
    <Dialog title="Add a repo" onClose={close}>
      <AddRemoteForm onAdded={close} />
    </Dialog>
  ));
}

export function RepoList({ repos }: { repos: Repo[] }): ReactNode {
  return (
    <section className="repos" aria-label="Repos">
      <header className="pane-header">
        <h2>Repos</h2>
        <button type="button" className="quiet" onClick={showAddRepo}>
          <Plus size={14} /> Add repo
        </button>
      </header>
      <ul className="repo-list">
        {repos.map((repo) => (
          <RepoCard key={repo.id} repo={repo} />
        ))}
      </ul>
      <CardsStatus repos={repos} />
    </section>
  );
}
