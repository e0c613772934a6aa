import { runInNewContext } from 'node:vm';
import { TidemarkError } from '../../core/errors';
import { matchLines } from '../../core/query/pattern';
import type { SearchPorts } from '../../engine/ports';

/** Node can interrupt a regex on its own thread; a browser has to end a worker. */
export const interruptibleRegex: SearchPorts['regexRunner'] = async (texts, patterns, timeout) => {
  try {
    return runInNewContext('run()', { run: () => matchLines(texts, patterns) }, { timeout });
  } catch {
    throw new TidemarkError('worker-crashed', 'The regex did not finish in time.');
  }
};
