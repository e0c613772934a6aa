/** The graph library and the diff view are large, so they load when they are first shown. */
import { lazy } from 'react';
import type { Place } from '../../engine/api';
import { showDialog } from '../app/dialogs';

const MapDialog = lazy(() => import('./MapDialog'));
const ChangesDialog = lazy(() => import('./ChangesDialog'));

/** Of a folder's children, or of what is around a symbol or a file. */
export function showMap(repoId: string, of: string | Place = ''): void {
  showDialog((close) => <MapDialog repoId={repoId} first={of} close={close} />);
}

export function showChanges(repoId: string): void {
  showDialog((close) => <ChangesDialog repoId={repoId} close={close} />);
}
