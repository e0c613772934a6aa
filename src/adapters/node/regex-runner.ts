import { runInNewContext } from 'node:vm';
import { type Backtracked, backtrack } from '../../core/query/backtrack';
import type { SearchPorts } from '../../engine/ports';

/** Node can interrupt a regex on its own thread; a browser has to end a worker. */
export const backtrackInterruptibly: SearchPorts['backtrack'] = async (pattern, texts, timeout) => {
  const reported: Backtracked[] = [];
  const run = (): Backtracked => backtrack(pattern, texts, (found) => reported.push(found));
  try {
    return { found: runInNewContext('run()', { run }, { timeout }), isWhole: true };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    return { found: reported.flat(), isWhole: false };
  }
};
