import { join } from 'node:path';
import { drop, expect, pasteUrl, test } from './support/fixtures';
import { TestRepo, tempFolder } from './support/git';
import { gitHubServer } from './support/github';
import { WEB_APP } from './support/samples';

test('GitHub with no proxy spares its allowance, and says when that is spent @quick', async ({
  page,
  context,
  app,
}) => {
  const gitHub = await gitHubServer(new TestRepo(WEB_APP));
  await gitHub.standIn(context);
  await pasteUrl(page, 'team/app');
  await expect(page.getByText('Up to date')).toBeVisible();
  const [{ id }] = await app.repos();
  expect((await app.settled(id)).index.files).toBe(6);

  gitHub.requests.length = 0;
  await page.reload();
  await page.getByText('Up to date').waitFor();
  expect(gitHub.requests).toEqual([]);
  gitHub.remaining = 0;
  await app.check(id);
  await expect(page.getByRole('alert')).toContainText(/is spent, and returns at .*\d\d:\d\d/);
  gitHub.close();
});

test('a larger repo comes from its zip, and follows GitHub from then on', async ({ page, context, app }) => {
  const source = new TestRepo(Object.fromEntries(Array.from({ length: 301 }, (_, i) => [`f${i}.txt`, `text ${i}`])));
  const gitHub = await gitHubServer(source);
  await gitHub.standIn(context);
  await pasteUrl(page, 'team/app');
  await expect(page.getByRole('link', { name: 'Download the zip' })).toHaveAttribute(
    'href',
    'https://github.com/team/app/archive/refs/heads/main.zip',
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
