import { FileArchive, FileDown, Folder, FolderUp, GitBranchPlus, Globe, Waves } from 'lucide-react';
import type { ReactNode } from 'react';
import { tidemark } from '../../client/page-api';
import type { Repo } from '../../engine/api';
import { IconButton } from '../controls/IconButton';
import { hasHistory } from '../history/links';
import { pickRef } from '../history/RefPicker';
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
  const addRef = (): void =>
    pickRef(first, `Another ref of ${name}`, (ref) => tidemark.addRef(first.id, ref), {
      hint: 'It starts with the first ref’s patterns, and only the files that differ are indexed. Search it with rev:name.',
    });
  return (
    <li className="source">
      <div className="repo-title">
        <Icon size={14} />
        <h3 title={source.kind === 'remote' ? source.url : (first.path ?? source.kind)}>{name}</h3>
        {hasHistory(first) && <IconButton icon={GitBranchPlus} label="Add a branch or tag" onClick={addRef} />}
      </div>
      {repos.map((repo) => (
        <RepoCard key={repo.id} repo={repo} showsName={repo.name !== name} />
      ))}
    </li>
  );
}
