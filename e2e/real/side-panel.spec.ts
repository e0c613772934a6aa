import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { drive, expect, test } from '../support/fixtures';
import { TestRepo, tempFolder } from '../support/git';
import { realHistory } from '../support/history';
import { WEB_APP } from '../support/samples';
import { startDesktop } from './desktop';
import { startGitea } from './programs';

const PATIENT = { timeout: 90_000 };

const extension = tempFolder();
let gitea;
let desktop;

test.beforeAll(async () => {
  execFileSync('jar', ['xf', resolve('build/tidemark-chrome.zip')], { cwd: extension });
  gitea = await startGitea();
});
test.afterAll(() => gitea.stop());
test.beforeEach(async () => {
  desktop = await startDesktop(extension);
});
test.afterEach(() => desktop.stop());

const grantedHosts = () => desktop.worker.evaluate(async () => (await chrome.permissions.getAll()).origins);

/** Goes to a page of a repo, presses the toolbar's button, and allows the host. */
async function firstUse(path) {
  await desktop.tab.goto(`${gitea.origin}/${path}`);
  expect(await grantedHosts()).toEqual([]);
  desktop.pressToolbarButton();
  const panel = await desktop.panel();
  await expect(async () => {
    desktop.allow();
    expect(await grantedHosts()).toEqual([`${gitea.origin}/*`]);
  }).toPass({ intervals: [1000], timeout: 30_000 });
  return panel;
}

const boxOf = (panel) => panel.getByRole('combobox', { name: 'Search code' });

test('it asks for no host at install, and can read no page', () => {
  const manifest = JSON.parse(readFileSync(join(extension, 'manifest.json'), 'utf8'));
  expect(manifest.permissions).toEqual(['activeTab', 'contextMenus', 'sidePanel']);
  expect([manifest.host_permissions, manifest.content_scripts]).toEqual([undefined, undefined]);
  expect(manifest.content_security_policy.extension_pages).toContain("script-src 'self' 'wasm-unsafe-eval';");
});

test('one click indexes a real repo, and the panel works beside its pages', async () => {
  const { tab, input } = desktop;
  const repo = realHistory();
  const tip = repo.head;
  repo.git('reset', '-q', '--hard', 'HEAD~3');
  const indexed = repo.head;
  gitea.push(repo, 'real', 'HEAD:refs/heads/main');
  await gitea.api('PATCH', 'repos/team/real', { private: false });
  const home = `${gitea.origin}/team/real`;
  let panel = await firstUse('team/real/src/branch/main/src');

  await test.step('a build that is cut off by closing the panel resumes', async () => {
    await desktop.closePanel(async () => {
      while (!(await window.tidemark.repos())[0]?.lastBuild) await new Promise((resolve) => setTimeout(resolve, 20));
      window.close();
    });
    desktop.pressToolbarButton();
    panel = await desktop.panel();
    await expect(panel.getByText('Up to date')).toBeVisible(PATIENT);
    const repos = await drive(panel).repos();
    expect(repos).toMatchObject([{ ref: 'main', root: '', index: { commit: indexed } }]);
    expect(await drive(panel).builds(repos[0].id)).toMatchObject([
      { status: 'ok' },
      { error: { code: 'interrupted' } },
    ]);
    await drive(panel).setPreferences({ cardsPaused: true });
  });

  await test.step('it counts the commits that it is behind, and a hit opens at the indexed one', async () => {
    gitea.push(repo, 'real', `${tip}:refs/heads/main`);
    await tab.reload();
    await boxOf(panel).fill('byteSize');
    await expect(panel.getByText('3 commits behind').first()).toBeVisible();
    await panel.locator('.hit-code').first().click();
    await expect(tab).toHaveURL(`${home}/src/commit/${indexed}/src/core/wording.ts#L5-L10`);
    await expect(tab.locator('tr.active').first()).toContainText('export function byteSize');
    await expect(boxOf(panel)).toHaveValue('byteSize');
  });

  await test.step('the context menu searches for the selection', async () => {
    const name = tab.locator('.lines-code').getByText('shortCommit', { exact: true });
    await name.dblclick();
    await desktop.chooseFromContextMenu(name);
    await expect(boxOf(panel)).toHaveValue('shortCommit');
    await expect(panel.locator('.hit').first()).toContainText('function shortCommit');

    const [from, to] = ['bytes < 1024', 'Math.round(bytes / 1024)'].map((text) =>
      tab.locator('.lines-code', { hasText: text }),
    );
    await tab.evaluate(
      (cells) => getSelection().setBaseAndExtent(cells[0], 0, cells[1], 1),
      [await from.elementHandle(), await to.elementHandle()],
    );
    await desktop.chooseFromContextMenu(from.getByText('return'));
    await expect(panel.locator('.hit').first()).toContainText('function byteSize');
  });

  await test.step('a pasted trace lists its frames', async () => {
    await boxOf(panel).fill('TypeError: no size\n    at byteSize (/srv/app/wording.ts:6:3)');
    await expect(panel.getByRole('region', { name: 'Frames' })).toContainText('wording.ts:6');
  });

  await test.step('the address bar’s keyword opens a closed panel', async () => {
    await desktop.closePanel();
    input('key', 'ctrl+l', 'type', '--delay', 60, 'tm clockTime\n');
    panel = await desktop.panel();
    await expect(boxOf(panel)).toHaveValue('clockTime');
    await expect(panel.locator('.hit').first()).toContainText('function clockTime');
  });

  await test.step('on a pull request it shows the comparison with its impact', async () => {
    const text = readFileSync(join(repo.dir, 'src/core/wording.ts'), 'utf8');
    repo.commit({ 'src/core/wording.ts': text.replace('function byteSize', 'function sizeText') }, 'Rename');
    gitea.push(repo, 'real', 'HEAD:refs/heads/rename');
    await gitea.api('POST', 'repos/team/real/pulls', { base: 'main', head: 'rename', title: 'Rename byteSize' });
    await tab.goto(`${home}/pulls/1`);
    await expect(panel.locator('.compare-lists .tabs button')).toHaveText(
      ['Files 1', 'Commits 1', 'Symbols 2'],
      PATIENT,
    );
    await expect(panel.getByRole('complementary', { name: 'Affected code' })).toContainText('StorageSetting');
    await expect(panel.getByRole('heading', { name: 'Affected code' })).toBeInViewport();

    repo.commit({ 'later.txt': 'More work on it.' });
    gitea.push(repo, 'real', 'HEAD:refs/heads/rename');
    await expect(async () => {
      await tab.reload();
      await expect(panel.getByRole('button', { name: 'Commits 2' })).toBeVisible({ timeout: 5000 });
    }, 'a reload shows the request’s new head, once Gitea has moved its ref').toPass(PATIENT);
  });
});

test('a private repo asks for a token, and the panel follows the tab from repo to repo', async () => {
  const { tab } = desktop;
  const [secret, other] = [new TestRepo(WEB_APP), new TestRepo({ 'b.txt': 'wombat in the open' })];
  secret.git('checkout', '-qb', 'fix/one');
  secret.commit({ 'a.md': '# Title\n\nwombat in private\n' });
  gitea.push(secret, 'secret', 'main', 'fix/one');
  gitea.push(other, 'other', 'main');
  await gitea.api('PATCH', 'repos/team/other', { private: false });

  const panel = await firstUse('team/secret/src/branch/fix/one');
  const offer = panel.getByRole('complementary', { name: 'This tab' });
  await offer.getByLabel('Access token').fill('wrong');
  await offer.getByRole('button', { name: 'Index this repo' }).click();
  await expect(offer.getByRole('alert')).toContainText(/token/);
  expect(await drive(panel).repos()).toEqual([]);
  await offer.getByLabel('Access token').fill(gitea.token);
  await offer.getByRole('button', { name: 'Index this repo' }).click();
  await expect(panel.getByText('Up to date')).toBeVisible(PATIENT);
  await drive(panel).setPreferences({ cardsPaused: true });
  await boxOf(panel).fill('"wombat"');
  await expect(panel.locator('.line-hit')).toHaveText([/in private/]);

  await test.step('a host that was allowed is not asked for again', async () => {
    await tab.goto(`${gitea.origin}/team/other`);
    await expect(offer).toContainText('team/other is not indexed.');
    desktop.pressToolbarButton();
    await expect(panel.locator('.line-hit')).toHaveText([/in the open/], PATIENT);
  });

  await test.step('the kept token checks the repo when the tab comes back to it', async () => {
    await desktop.closePanel();
    secret.commit({ 'c.txt': 'later' });
    gitea.push(secret, 'secret', 'fix/one');
    await tab.goto(`${gitea.origin}/team/SECRET/src/branch/fix/one`);
    desktop.pressToolbarButton();
    await expect((await desktop.panel()).getByText('1 commit behind').first()).toBeVisible(PATIENT);
  });
});
