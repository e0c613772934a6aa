import { drive } from '../support/fixtures';
import { report, seconds } from './session';

export async function benchFreshness({ page, host }, source) {
  const app = drive(page);
  const back = (commits) => source.git('rev-parse', `${source.tip}~${commits}`);
  const [old, recent] = [back(1010), back(10)];
  await app.setPreferences({ cardsPaused: true });
  source.moveTo(back(30));
  const url = host.serve(source);
  const { id } = await app.index(url);
  const firstDownload = host.bytesSent;

  for (const commit of [back(20), recent, source.tip]) {
    await page.waitForTimeout(5000);
    source.moveTo(commit);
    const sentBefore = host.bytesSent;
    const took = await seconds(() => app.update(id));
    report(`a 10-commit update that parses ${(await app.builds(id))[0].parsedFiles} files`, took, 's');
    report(
      `its download, against ${Math.round(firstDownload / 1024)} KB for the first`,
      (host.bytesSent - sentBefore) / 1024,
      'KB',
    );
  }

  source.moveTo(old, 'old');
  const second = await app.index(url, { ref: 'old' });
  const differing = source
    .git('diff', '--name-only', '--diff-filter=AM', '--no-renames', source.tip, old)
    .split('\n').length;
  report('a second branch: files parsed / files that differ', `${second.lastBuild.parsedFiles} / ${differing}`);
  await app.remove(id);
  await app.remove(second.id);

  for (const filters of [true, false]) {
    source.git('config', 'uploadpack.allowFilter', String(filters));
    source.moveTo(old, 'old');
    const far = await app.index(host.serve(source), { ref: 'old' });
    await page.waitForTimeout(5000);
    source.moveTo(recent, 'old');
    host.bytesSent = 0;
    const checking = app.check(far.id);
    const counted = async () => {
      while ((await app.repos())[0].freshness.state === 'current') await page.waitForTimeout(20);
    };
    const [count, whole] = await Promise.all([seconds(counted), seconds(() => checking)]);
    const byGit = source.git('rev-list', '--count', `${old}..${recent}`);
    report(
      `a count of ${(await checking).commitsBehind} commits (git: ${byGit}), ${filters ? 'with' : 'without'} partial clone`,
      count,
      's',
    );
    report('  with the download and comparison of the files', whole, 's');
    report('  downloaded for both', host.bytesSent / 2 ** 20, 'MB');
    await app.remove(far.id);
  }
}
