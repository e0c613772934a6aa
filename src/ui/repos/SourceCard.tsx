import { FileArchive, FileDown, Folder, FolderUp, GitBranchPlus, Globe, Waves } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Repo } from '../../engine/api';
import { IconButton } from '../controls/IconButton';
import { showAddRef } from './AddRefDialog';
import { RepoCard } from './RepoCard';

const ICONS = {
  remote: Globe,
  folder: Folder,
  revision: Folder,
  upload: FolderUp,
  archive: FileArchive,
  sample: Waves,
  import: FileDown,
};

/** The refs of one source, together. */
export function SourceCard({ repos }: { repos: Repo[] }): ReactNode {
  const first = repos.find(({ index }) => index) ?? repos[0];
  const { source, name } = first;
  const Icon = ICONS[source.kind];
  return (
    <li className="source">
      <div className="repo-title">
        <Icon size={14} />
        <h3 title={source.kind === 'remote' ? source.url : source.kind}>{name}</h3>
        {source.kind === 'remote' && (
          <IconButton icon={GitBranchPlus} label="Add a branch or tag" onClick={() => showAddRef(first, source.url)} />
        )}
      </div>
      {repos.map((repo) => (
        <RepoCard key={repo.id} repo={repo} showsName={repo.name !== name} />
      ))}
    </li>
  );
}
