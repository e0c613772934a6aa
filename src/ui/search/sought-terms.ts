import { Observable } from '../../client/observable';

/** The terms of the results on screen, for the open file to mark too. */
export const soughtTerms = new Observable<{ q: string; terms: string[] }>({ q: '', terms: [] });
