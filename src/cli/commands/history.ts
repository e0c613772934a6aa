/** `log` and `blame`. */
import { existsSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { checkoutTop, realFolder } from '../../adapters/node/checkout-top';
import { historyBoundaryNotice } from '../../core/wording';
import { type LogRequest, logOf } from '../questions/history';
import type { QueryContext } from '../session';
import { pathIn, wholeCheckout } from '../target';
import { commitLine } from '../text/format';
import { blameText } from '../text/history';
import { type PrintOptions, shell } from './output';

interface Options extends PrintOptions {
  at?: string;
  /** Downloads the history even if it is large. */
  deep?: boolean;
}

const ADVICE = '--deep downloads more.';

async function deepen({ service, repo, signal }: QueryContext, { at, deep }: Options): Promise<void> {
  if (deep) await service.deepenHistory(repo.id, { at, signal });
}

export async function log(
  typed: string,
  options: Options & Omit<LogRequest, 'file'> & { path?: string },
): Promise<number> {
  // Like `git log`, the command accepts a file as its argument.
  const isFile = existsSync(typed) && statSync(typed).isFile() && !options.path;
  const [source, file] = isFile ? [checkoutTop(realFolder(dirname(typed))), resolve(typed)] : [typed, options.path];
  const { answer } = await shell.askAbout(source, async (asked) => {
    await deepen(asked, options);
    return logOf(asked, { ...options, file });
  });
  const { commits, notices, cut, hasMore } = answer;
  shell.say([
    ...notices,
    ...(cut?.canDeepen ? [ADVICE] : []),
    ...(hasMore ? ['A higher --limit gives older commits.'] : []),
  ]);
  shell.print(options, answer, () => commits.map(commitLine).join('\n'));
  return cut ? 2 : commits.length > 0 ? 0 : 1;
}

export async function blame(given: string, typed: string | undefined, options: Options): Promise<number> {
  const { at } = options;
  const { source, file = given } = typed === undefined ? wholeCheckout(given) : { source: typed };
  const { answer } = await shell.askAbout(source, async (asked) => {
    const { service, repo, target, signal } = asked;
    const path = pathIn(target, file);
    await deepen(asked, options);
    const ranges = await service.blame(repo.id, path, { at, signal });
    return {
      ranges,
      text: at ? await service.textAt(repo.id, path, at) : (await service.readFile(repo.id, path)).text,
    };
  });
  const cut = answer.ranges.find((range) => range.cut)?.cut;
  if (cut)
    shell.say([`Lines marked ^ may be older. ${historyBoundaryNotice(cut)}${cut.canDeepen ? ` ${ADVICE}` : ''}`]);
  shell.print(options, answer.ranges, () => blameText(answer.ranges, answer.text));
  return cut ? 2 : 0;
}
