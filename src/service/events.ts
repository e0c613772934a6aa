import type { EngineEvent } from '../engine/api';

/** These events pass between the parts. They hold what one client has asked, so no client gets them. */
export const isInternal = ({ type }: EngineEvent): boolean => type === 'wanted' || type === 'unwanted';
