import type { Bus } from '../engine/ports';
import { broadcastBus } from '../threads/bus';

/** It reaches this site's other tabs, and their workers. */
export const bus: Bus = broadcastBus();
