/** What a process uses, as Linux reports it. */
import { readFileSync } from 'node:fs';

const TICKS_PER_SECOND = 100;

/** Seconds of user and system time. `path` is a process's id, or `<id>/task/<thread>`. */
export function cpuOf(path) {
  const [user, system] = readFileSync(`/proc/${path}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13);
  return (Number(user) + Number(system)) / TICKS_PER_SECOND;
}

export const megabytesOf = (processId, field = 'VmRSS') =>
  Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${processId}/status`, 'utf8'))[1]) / 1024;
