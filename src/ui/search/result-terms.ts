import { Observable } from '../../client/observable';

/** The search terms of the results on screen, which the open file highlights too. */
export const resultTerms = new Observable<{ q: string; terms: string[]; hasPatterns?: boolean }>({ q: '', terms: [] });
