import type { Bus } from '../engine/ports';
import { broadcastBus } from '../threads/bus';

/** Broadcasts to this site's other tabs and their workers. */
export const bus: Bus = broadcastBus();
