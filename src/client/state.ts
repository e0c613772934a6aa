/** What the page knows of the engine, kept current by the events of all tabs. */
import type { Failure } from '../core/errors';
import type { Preferences, Progress, Repo, Secret } from '../engine/api';
import { Observable } from './observable';

/** Undefined until the first answer. */
export const repos = new Observable<Repo[] | undefined>(undefined);
export const preferences = new Observable<Preferences | undefined>(undefined);
export const secrets = new Observable<Secret[]>([]);
export const progress = new Observable<Record<string, Progress | undefined>>({});
export const historyProgress = new Observable<Record<string, Progress | null>>({});
/** Rises when more of a history has been downloaded at the user's wish. */
export const historyEpoch = new Observable(0);
/** Rises whenever the same query might give other results. */
export const searchEpoch = new Observable(0);
export const modelProblem = new Observable<Failure | undefined>(undefined);
export const startProblem = new Observable<Failure | undefined>(undefined);

export const modelDownload = new Observable<{ name: string; bytes: number } | undefined>(undefined);
/** While what an earlier release stored is brought to this one's formats. */
export const migration = new Observable<{ done: number; total: number } | undefined>(undefined);
/** Why a page that the daemon served cannot reach it. */
export const daemonProblem = new Observable<Failure | undefined>(undefined);
