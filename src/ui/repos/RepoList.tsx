import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { groupBy } from '../../core/collections';
import type { AddRemoteOptions, Repo } from '../../engine/api';
import { showDialog } from '../app/dialogs';
import { Dialog } from '../controls/Dialog';
import { UpdateAll } from '../freshness/UpdateAll';
import { AddRemoteForm } from './AddRemoteForm';
import { CardsStatus } from './CardsStatus';
import { SourceCard } from './SourceCard';
import './repos.css';

export function showAddRepo(first?: AddRemoteOptions): void {
  showDialog((close) => (
    <Dialog title="Add a repo" onClose={close}>
      <AddRemoteForm first={first} onAdded={close} />
    </Dialog>
  ));
}

export function RepoList({ repos }: { repos: Repo[] }): ReactNode {
  return (
    <section className="repos" aria-label="Repos">
      <header className="pane-header">
        <h2 className="grow">Repos</h2>
        <UpdateAll repos={repos} />
        <button type="button" className="quiet" onClick={() => showAddRepo()}>
          <Plus size={14} /> Add repo
        </button>
      </header>
      <ul className="repo-list">
        {[...groupBy(repos, ({ sourceId }) => sourceId)].map(([sourceId, refs]) => (
          <SourceCard key={sourceId} repos={refs} />
        ))}
      </ul>
      <CardsStatus repos={repos} />
    </section>
  );
}
