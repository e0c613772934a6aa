import { randomBytes } from 'node:crypto';
import { startEngine } from '../support/engine';
import { drive, dropAndIndex, firstCurrentAt } from '../support/fixtures';
import { runGit, TestRepo, tempFolder, writeFiles } from '../support/git';
import { manyFiles } from '../support/samples';
import { percentile, report, seconds } from './session';

const spread = (times) => `${percentile(times, 0.5).toFixed(2)} / ${percentile(times, 1).toFixed(2)}`;

export async function benchFolder({ page }, source) {
  const app = drive(page);
  const folder = tempFolder('checkout');
  runGit(folder, ['clone', '-q', '--no-local', source.dir, '.']);
  writeFiles(folder, manyFiles(Math.max(0, 3000 - runGit(folder, ['ls-files']).split('\n').length), 2));
  await app.setPreferences({ cardsPaused: true });
  await page.waitForTimeout(2500);
  let repo;
  report(
    'first index of a 3,000-file folder',
    await seconds(async () => (repo = await dropAndIndex(page, folder))),
    's',
  );
  await page.waitForTimeout(6000);

  const [rescans, saves] = [[], []];
  for (let round = 0; round < 5; round++) rescans.push(await seconds(() => app.check(repo.id)));
  for (const word of ['alder', 'birch', 'cedar', 'hazel', 'larch']) {
    await page.waitForTimeout(1000);
    writeFiles(folder, { 'saved.ts': `export const ${word}wood = 1;` });
    saves.push(
      await seconds(async () => {
        while ((await app.paths(`${word}wood`, { mode: 'keyword' })).length === 0) await page.waitForTimeout(20);
      }),
    );
  }
  report('a rescan with no change: median / worst', spread(rescans), 's');
  report('from a save to searchable: median / worst', spread(saves), 's');
}

export async function benchLargePack({ page, rendererMb }) {
  const app = drive(page);
  const source = new TestRepo({ 'a.txt': 'a' });
  await app.setPreferences({ cardsPaused: true });
  const { id } = await dropAndIndex(page, source.dir);
  await app.configure(id, { autoUpdate: 'off' });
  await app.settled(id, { fully: false });
  await page.waitForTimeout(10_000);

  const before = await rendererMb();
  let peak = before;
  const sampler = setInterval(async () => (peak = Math.max(peak, await rendererMb())), 50);
  const commit = (n) =>
    `commit refs/heads/main\ncommitter T <t@example.com> ${2e9 + n} +0000\ndata 1\nc\n${n ? '' : `from ${source.head}\n`}`;
  const blobs = Array.from({ length: 200 }, (_, n) => [
    Buffer.from(`${commit(n)}M 644 inline noise\ndata ${2 ** 20}\n`),
    randomBytes(2 ** 20),
  ]);
  runGit(source.dir, ['fast-import', '--quiet'], {
    input: Buffer.concat([...blobs.flat(), Buffer.from(`${commit(200)}D noise\n`)]),
  });
  const { commitsBehind } = await app.check(id);
  await page.waitForTimeout(200);
  clearInterval(sampler);
  report(`memory added by counting ${commitsBehind} commits in a 200 MB pack`, peak - before, 'MB');
}

/** Between the tip and 200 commits before it. */
export async function benchSwitches({ page }, source) {
  const app = drive(page);
  const folder = tempFolder('checkout');
  runGit(folder, ['clone', '-q', '--no-local', source.dir, '.']);
  runGit(folder, ['branch', 'old', 'HEAD~200']);
  const fresh = {};
  for (const branch of ['old', 'bench']) {
    runGit(folder, ['checkout', '-q', branch]);
    fresh[branch] = (await (await startEngine()).addFolder(folder)).index;
  }
  report('files that differ', runGit(folder, ['diff', '--name-only', '--no-renames', 'old']).split('\n').length);
  await app.setPreferences({ cardsPaused: true });
  const { id } = await dropAndIndex(page, folder);
  const [times, equal] = [[], []];
  for (let round = 0; round < 30; round++) {
    const branch = ['old', 'bench'][round % 2];
    await page.waitForTimeout([0, 300, 1500][round % 3]);
    runGit(folder, ['checkout', '-q', branch]);
    times.push(
      await seconds(async () =>
        equal.push((await firstCurrentAt(page, id, fresh[branch].commit)).merkleRoot === fresh[branch].merkleRoot),
      ),
    );
  }
  report('switches that equal a fresh build when first called current', `${equal.filter(Boolean).length} of 30`);
  report('from a switch to current: median / worst', spread(times), 's');
}
