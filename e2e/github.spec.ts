import { join } from 'node:path';
import { drop, expect, pasteUrl, test } from './support/fixtures';
import { TestRepo, tempFolder } from './support/git';
import { gitHubServer } from './support/github';
import { WEB_APP } from './support/samples';

test('GitHub with no proxy, from the first index to an update and a spent allowance', async ({
  page,
  context,
  app,
}) => {
  const source = new TestRepo(WEB_APP);
  const gitHub = Object.assign(await gitHubServer(source), { treeLimit: 6, busyFor: 1 });
  await gitHub.standIn(context);
  await expect(app.addRemote({ url: 'team/app', ref: 'nope' })).rejects.toMatchObject({ code: 'ref-not-found' });
  await pasteUrl(page, 'team/app');
  await expect(page.getByText('Up to date')).toBeVisible();
  const [{ id, index }] = await app.repos();
  expect(index.files).toBe(6);
  await app.settled(id);

  for (let n = 1; n <= 105; n++) source.git('commit', '--allow-empty', '-qm', `step ${n}`);
  source.commit({ 'new.txt': 'novelty' }, 'the newest');
  gitHub.requests.length = 0;
  await page.reload();
  await page.getByText('Up to date').waitFor();
  expect(gitHub.requests).toEqual([]);
  expect(await app.check(id)).toMatchObject({ state: 'behind', commitsBehind: 106, changedFiles: 1 });
  expect((await app.missing(id)).commits[0].subject).toBe('the newest');
  gitHub.tampers = true;
  expect((await app.update(id)).error.message).toMatch(/does not match its blob id/);
  gitHub.tampers = false;
  expect(await app.update(id)).toMatchObject({ status: 'ok', parsedFiles: 1 });

  gitHub.remaining = 0;
  await app.check(id);
  await expect(page.getByRole('alert')).toContainText(/is spent, and returns at .*\d\d:\d\d/);
  await app.check(id);
  expect(gitHub.remaining).toBe(-1);
  gitHub.close();
});

test('a larger repo comes from its zip, and follows GitHub from then on', async ({ page, context, app }) => {
  const source = new TestRepo(Object.fromEntries(Array.from({ length: 301 }, (_, i) => [`f${i}.txt`, `text ${i}`])));
  const gitHub = await gitHubServer(source);
  await gitHub.standIn(context);
  await pasteUrl(page, 'team/app');
  await expect(page.getByRole('link', { name: 'Download the zip' })).toHaveAttribute(
    'href',
    'https://github.com/team/app/archive/main.zip',
  );
  const zip = join(tempFolder(), 'app-main.zip');
  source.git('archive', '--prefix=app-main/', '-o', zip, 'HEAD');
  source.commit({ 'f0.txt': 'novelty' });
  await drop(page, zip);
  await expect(page.getByText('1 commit behind')).toBeVisible();
  const [{ id }] = await app.repos();
  expect(await app.update(id)).toMatchObject({ status: 'ok', parsedFiles: 1 });
  expect(gitHub.requests.filter((path) => path.startsWith('/raw'))).toHaveLength(1);
  gitHub.close();
});
