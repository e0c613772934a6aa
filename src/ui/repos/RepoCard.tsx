import { FileArchive, Folder, FolderUp, GitBranch, Globe, RefreshCw, SlidersHorizontal, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { tidemark } from '../../client/page-api';
import { counted, shortCommit } from '../../core/wording';
import type { Repo } from '../../engine/api';
import { Ago } from '../controls/Ago';
import { useAction } from '../controls/hooks';
import { IconButton } from '../controls/IconButton';
import { Problem } from '../controls/Problem';
import { BuildProgress } from './BuildProgress';
import { FreshnessBadge } from './FreshnessBadge';
import { confirmRemove } from './RemoveDialog';
import { showRepo } from './RepoDialog';
import { UpdateButton } from './UpdateButton';
import { WayOut } from './WayOut';

const SOURCE_ICONS = { remote: Globe, folder: Folder, upload: FolderUp, archive: FileArchive };

export function RepoCard({ repo }: { repo: Repo }): ReactNode {
  const { id, name, source, ref, index, lastBuild, freshness } = repo;
  const check = useAction(() => tidemark.check(id));
  const update = useAction((step: () => Promise<unknown>) => step());
  const isBuilding = lastBuild?.status === 'running';
  const failure = update.failure ?? check.failure ?? lastBuild?.error ?? freshness.error;
  const SourceIcon = SOURCE_ICONS[source.kind];
  return (
    <li className="repo">
      <div className="repo-title">
        <SourceIcon size={14} aria-label={source.kind} />
        <h3 title={source.kind === 'remote' ? source.url : source.kind}>{name}</h3>
        {freshness.checkedAt && (
          <IconButton icon={RefreshCw} label="Check now" spinning={check.pending} onClick={check.run} />
        )}
        <IconButton icon={SlidersHorizontal} label="Files and settings" onClick={() => showRepo(id, 'Files')} />
        <IconButton icon={Trash2} label="Remove" onClick={() => confirmRemove(repo)} />
      </div>
      <p className="repo-facts">
        {ref && <GitBranch size={12} />}
        {ref && <span className="clipped">{ref}</span>}
        {index?.commit && <code title={index.commit}>{shortCommit(index.commit)}</code>}
        {Boolean(freshness.uncommittedFiles) && (
          <span className="figures">{freshness.uncommittedFiles} uncommitted</span>
        )}
      </p>
      {index && (
        <p className="repo-facts">
          <span>
            {counted(index.files, 'file')} · {counted(index.chunks, 'chunk')} · built <Ago time={index.builtAt} />
          </span>
        </p>
      )}
      {isBuilding ? (
        <BuildProgress repoId={id} />
      ) : (
        <>
          <div className="repo-state">
            {index ? <FreshnessBadge repo={repo} /> : <span className="badge">Not indexed</span>}
            <UpdateButton repo={repo} run={update.run} />
          </div>
          {freshness.checkedAt && (
            <p className="repo-facts">
              <span>
                checked <Ago time={freshness.checkedAt} />
              </span>
            </p>
          )}
          {!freshness.checkedAt && index && <p className="repo-facts">{freshness.hint}</p>}
          <Problem message={failure?.message ?? index?.whyEmpty}>
            <WayOut failure={failure} />
          </Problem>
        </>
      )}
    </li>
  );
}
