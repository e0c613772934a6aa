/** Phrases, regexes and symbols after a restart, beside ripgrep on a checkout of the same files. */
import { spawnSync } from 'node:child_process';
import { drive } from '../support/fixtures';
import { runGit, tempFolder } from '../support/git';
import { reportTimes, timeQueries } from './queries';
import { percentile, report, seconds } from './session';

const FIRSTS = 3;

export async function benchExact(session, id, source, names) {
  const checkout = tempFolder('checkout');
  runGit(checkout, ['clone', '-q', '--shared', source.dir, '.']);
  const ripgrep = (...args) =>
    seconds(() => spawnSync('rg', ['-in', ...args, '.'], { cwd: checkout, stdio: 'ignore' }));
  await ripgrep('fills the page cache');
  const regexes = names.slice(FIRSTS, 40).map((name) => `\\b${name}\\w*\\s*[(=]`);
  const times = [];
  for (const regex of regexes) times.push(1000 * (await ripgrep(regex)));
  reportTimes('ripgrep, a regex', times);
  const phrases = [];
  for (const name of names.slice(0, FIRSTS)) phrases.push(await ripgrep('-F', `${name}(`));
  report('ripgrep, a phrase', percentile(phrases, 0.5), 's');

  const restart = async (waits) => {
    await session.restart();
    if (waits) await session.quiet();
    return drive(session.page);
  };
  for (const [when, waits] of [
    ['as the page loads', false],
    ['once the page is idle', true],
  ]) {
    const firsts = { phrase: [], symbol: [] };
    for (const name of names.slice(0, FIRSTS)) {
      let app = await restart(waits);
      firsts.phrase.push(await seconds(() => app.search(`"${name}("`)));
      if (!waits) app = await restart(waits);
      firsts.symbol.push(await seconds(() => app.symbol(id, name)));
    }
    for (const [what, each] of Object.entries(firsts))
      report(`after a restart, the first ${what}, ${when}`, percentile(each, 0.5), 's');
  }
  await timeQueries(
    session.page,
    'then a regex',
    regexes.map((regex) => `/${regex}/`),
  );
  report('memory of the renderer, with no sentence asked', await session.rendererMb(), 'MB');
}
