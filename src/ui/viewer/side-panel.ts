import { Observable } from '../../client/observable';

/** What is shown beside the file. It outlasts the file, as in an editor. */
export const sidePanel = new Observable<'tree' | 'outline' | undefined>(undefined);
