/** What the page knows of the engine, kept current by the events of all tabs. */
import type { Failure } from '../core/errors';
import type { Preferences, Progress, Repo, Secret } from '../engine/api';
import { Observable } from './observable';

/** Undefined until the repos have been read for the first time. */
export const repos = new Observable<Repo[] | undefined>(undefined);
export const preferences = new Observable<Preferences | undefined>(undefined);
export const secrets = new Observable<Secret[]>([]);
export const progress = new Observable<Record<string, Progress | undefined>>({});
export const historyProgress = new Observable<Record<string, Progress | null>>({});
/** Incremented when history should be read again, such as after the user has downloaded more of it. */
export const historyEpoch = new Observable(0);
/** Incremented whenever the same query might give different results. */
export const searchEpoch = new Observable(0);
/** Incremented when a model has loaded, so that the same hits might come in a better order. */
export const rankingEpoch = new Observable(0);
export const modelProblem = new Observable<Failure | undefined>(undefined);
export const startProblem = new Observable<Failure | undefined>(undefined);

export const modelDownload = new Observable<{ name: string; bytes: number } | undefined>(undefined);
/** The progress of migrating an earlier release's stored data, while that runs. */
export const migration = new Observable<{ done: number; total: number } | undefined>(undefined);
/** Why a page that the daemon served cannot reach it. */
export const daemonProblem = new Observable<Failure | undefined>(undefined);
