/** `log` and `blame`. */
import { whereItStops } from '../../core/wording';
import { type LogQuestion, logOf } from '../questions/history';
import type { Asked } from '../session';
import { pathIn } from '../target';
import { commitLine } from '../text/format';
import { blameText } from '../text/history';
import { askAbout, type Printing, print, say } from './output';

interface Options extends Printing {
  at?: string;
  /** Downloads a history that is large. */
  deep?: boolean;
}

const ADVICE = '--deep downloads more.';

async function deepen({ service, repo, signal }: Asked, { at, deep }: Options): Promise<void> {
  if (deep) await service.deepenHistory(repo.id, { at, signal });
}

export async function log(
  typed: string,
  options: Options & Omit<LogQuestion, 'file'> & { path?: string },
): Promise<number> {
  const { answer } = await askAbout(typed, async (asked) => {
    await deepen(asked, options);
    return logOf(asked, { ...options, file: options.path });
  });
  const { commits, notices, cut, hasMore } = answer;
  say([...notices, ...(cut?.canDeepen ? [ADVICE] : []), ...(hasMore ? ['A higher --limit gives older commits.'] : [])]);
  print(options, answer, () => commits.map(commitLine).join('\n'));
  return cut ? 2 : commits.length > 0 ? 0 : 1;
}

export async function blame(file: string, typed: string, options: Options): Promise<number> {
  const { at } = options;
  const { answer } = await askAbout(typed, async (asked) => {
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
  if (cut) say([`Lines marked ^ may be older. ${whereItStops(cut)}${cut.canDeepen ? ` ${ADVICE}` : ''}`]);
  print(options, answer.ranges, () => blameText(answer.ranges, answer.text));
  return cut ? 2 : 0;
}
