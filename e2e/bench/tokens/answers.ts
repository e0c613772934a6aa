/** Both sides answer in one form: a heading `path:first-last`, then numbered lines. */
import { targetsOf } from '../quality/sets';

export const CHARACTERS_PER_TOKEN = 3.6;

export function showsWantedLine(answer, labels) {
  let path;
  return answer.split('\n').some((row) => {
    const line = Number(/^(\d+)\t/.exec(row)?.[1]);
    if (!line) path = /^(\S+):\d+-\d+/.exec(row)?.[1] ?? path;
    return targetsOf(labels).some((one) => one.path === path && one.start_line <= line && line <= one.end_line);
  });
}
