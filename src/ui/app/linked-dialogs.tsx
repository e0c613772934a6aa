/**
 * These dialogs open one another in a circle: the settings lead to a repo's model, a repo's settings to its token, and
 * the token dialog to the proxy setting. They are connected here, so that none imports another.
 */
import { RepoDialog, type RepoTab } from '../repos/RepoDialog';
import { TokenDialog } from '../repos/TokenDialog';
import { SettingsDialog } from '../settings/SettingsDialog';
import { showDialog } from './dialogs';

export function showSettings(): void {
  showDialog((close) => <SettingsDialog onChooseModel={(repoId) => showRepo(repoId, 'Model')} close={close} />);
}

export function showRepo(repoId: string, tab: RepoTab, { skippedOnly = false } = {}): void {
  showDialog((close) => (
    <RepoDialog {...{ repoId, tab, skippedOnly, close }} onEditToken={() => askForToken(repoId)} />
  ));
}

export function askForToken(repoId: string): void {
  showDialog((close) => <TokenDialog repoId={repoId} onChooseProxy={showSettings} close={close} />);
}
