/** The data that callers see. Released names and meanings never change. */

export type * from './api/graph';
export type * from './api/history';
export type * from './api/repos';
export type * from './api/search';
