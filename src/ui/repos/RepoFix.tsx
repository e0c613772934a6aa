import type { ReactNode } from 'react';
import { isOnTeam } from '../../client/host';
import * as state from '../../client/state';
import type { Failure } from '../../core/errors';
import type { Repo } from '../../engine/api';
import { askForToken, showRepo } from '../app/linked-dialogs';
import { useObserved } from '../controls/hooks';
import { showAddRepo } from './AddRemoteForm';
import { ConnectionFix } from './ConnectionFix';
import { mayNeedToken } from './TokenDialog';

interface Props {
  failure: Failure | undefined;
  repo: Repo;
  retry(): unknown;
}

/** Offers a fix for a repo's failed build, check or download, if there is one. */
export function RepoFix({ failure, repo, retry }: Props): ReactNode {
  const hasToken = useObserved(state.secrets).some(({ id }) => id === repo.sourceId);
  if (isOnTeam) return null;
  if (mayNeedToken(failure))
    return (
      <button type="button" onClick={() => askForToken(repo.id)}>
        Enter a token
      </button>
    );
  if (failure?.code === 'too-large' && failure.limit !== 'download')
    return (
      <button type="button" onClick={() => showRepo(repo.id, 'Settings')}>
        Add exclude patterns
      </button>
    );
  if (repo.source.kind === 'remote' && !repo.index && failure?.code === 'root-not-found') {
    const { url, ref } = repo.source;
    return (
      <button
        type="button"
        onClick={() => showAddRepo({ url, ref: ref.replace(/^refs\/heads\//, ''), root: repo.root })}
      >
        Choose another folder
      </button>
    );
  }
  const address = repo.source.kind === 'remote' ? { ...repo.source, hasToken } : undefined;
  return <ConnectionFix failure={failure} address={address} repo={repo} retry={retry} />;
}
