/** The graph library is large, so it loads when it is first shown. */
import { lazy } from 'react';
import type { Place } from '../../engine/api';
import { showDialog } from '../app/dialogs';

const MapDialog = lazy(() => import('./MapDialog'));

/** Of a folder's children, or of what is around a symbol or a file. */
export function showMap(repoId: string, of: string | Place = ''): void {
  showDialog((close) => <MapDialog repoId={repoId} first={of} close={close} />);
}
