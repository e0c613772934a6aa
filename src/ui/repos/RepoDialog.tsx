import type { ReactNode } from 'react';
import { isInEditor, isOnTeam } from '../../client/host';
import * as state from '../../client/state';
import { Dialog } from '../controls/Dialog';
import { useObserved } from '../controls/hooks';
import { Tabs } from '../controls/Tabs';
import { FilesView } from '../files/FilesView';
import { MissingPanel } from '../freshness/MissingPanel';
import { ModelPanel } from '../models/ModelPanel';
import { BuildsPanel } from './BuildsPanel';
import { RepoSettingsForm } from './RepoSettingsForm';

export type RepoTab = 'Freshness' | 'Builds' | 'Files' | 'Model' | 'Settings';

interface Props {
  repoId: string;
  tab: RepoTab;
  skippedOnly: boolean;
  onEditToken(): void;
  close(): void;
}

export function RepoDialog({ repoId, tab, skippedOnly, onEditToken, close }: Props): ReactNode {
  const repo = useObserved(state.repos)?.find(({ id }) => id === repoId);
  if (!repo) return null;
  return (
    <Dialog title={repo.ref ? `${repo.name} · ${repo.ref}` : repo.name} size="wide" onClose={close}>
      <Tabs<string>
        first={tab}
        tabs={{
          Freshness: <MissingPanel repo={repo} />,
          Builds: <BuildsPanel repo={repo} />,
          Files: <FilesView repo={repo} first={skippedOnly ? 'skipped' : 'all'} close={close} />,
          // The editor has its own settings, and its own place for keys.
          ...(!isInEditor &&
            !isOnTeam && {
              Model: <ModelPanel repo={repo} />,
              Settings: <RepoSettingsForm repo={repo} onEditToken={onEditToken} close={close} />,
            }),
        }}
      />
    </Dialog>
  );
}
