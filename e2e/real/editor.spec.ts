import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '../support/fixtures';
import { TestRepo, tempFolder, writeFiles } from '../support/git';
import { realHistory } from '../support/history';
import { providerServer } from '../support/provider';
import { WEB_APP } from '../support/samples';
import { startEditor, windowOf } from './editor';

// Webviews are served by a service worker.
test.use({ serviceWorkers: 'allow', actionTimeout: 60_000 });

const PATIENT = { timeout: 90_000 };
const filesOf = (sideBar) => sideBar.locator('.file-link .path');

test('from opening a real repo to a hit, an edit that is found, and a daemon that is killed', async ({ page }) => {
  const repo = realHistory();
  repo.git('checkout', '-qb', 'topic');
  const [editor, { sideBar, box, status, cursor, tab, run, open, answer, ...view }] = [
    await startEditor(),
    windowOf(page),
  ];
  const { command } = editor;
  const isCurrent = () => expect(status).toHaveText(/Tidemark: up to date/, PATIENT);
  const append = async (text) => {
    await page.locator('.editor-instance .view-lines').click();
    await page.keyboard.press('Control+End');
    await page.keyboard.insertText(text);
  };
  await page.goto(`${editor.origin}/?folder=${repo.dir}`);
  await isCurrent();

  await test.step('the command has the same index', async () => {
    expect((await command.json('status', repo.dir)).index.commit).toBe(repo.head);
    expect(command.owners()).toHaveLength(1);
  });

  await test.step('a hit opens at its lines', async () => {
    await run('Tidemark: Search');
    await expect(box).toBeFocused();
    await page.keyboard.type('byteSize');
    await expect(filesOf(sideBar).first()).toHaveText('src/core/wording.ts');
    await sideBar.locator('.hit-code').first().click();
    await expect(tab).toHaveText(/wording\.ts/);
    await expect(cursor).toHaveText(/Ln 5, Col 1\b/);

    await box.fill('/\\bbyteSize\\(/ path:src/ui');
    const expected = repo.git('grep', '-lE', '\\bbyteSize\\(', 'src/ui').split('\n');
    await expect.poll(async () => (await filesOf(sideBar).allTextContents()).sort()).toEqual(expected);
  });

  await test.step('the commands start from the cursor', async () => {
    await open('src/core/wording.ts:5:20');
    await run('Tidemark: Search for the Selection');
    await expect(box).toHaveValue('byteSize');
    await open('src/core/wording.ts:5:20');
    await run('Tidemark: Impact of This Symbol');
    await expect(sideBar.getByText('StorageSetting.tsx')).toBeVisible();
    await open('src/core/wording.ts:6:3');
    await run('Tidemark: Find Similar Code');
    await expect(box).toHaveValue('like:src/core/wording.ts:6');
    await expect(sideBar.locator('.hit').first()).toBeVisible();
  });

  await test.step('a pasted trace lists its frames', async () => {
    await box.fill('TypeError: no size\n    at byteSize (/srv/app/src/core/wording.ts:6:3)');
    await expect(sideBar.getByRole('region', { name: 'Frames' })).toContainText('wording.ts:6');
  });

  await test.step('an edit is found once it is saved', async () => {
    await box.fill('"quokkaCount"');
    await append('export const quokkaCount = 1;');
    await expect(sideBar.getByText('Unsaved changes in src/core/wording.ts are not searched.')).toBeVisible();
    await page.keyboard.press('Control+s');
    await expect(sideBar.locator('.line-hit')).toHaveText([/export const quokkaCount = 1;/]);
    await expect(sideBar.getByText('Unsaved changes')).toBeHidden();
  });

  await test.step('a hit is followed through unsaved edits', async () => {
    await page.keyboard.press('Control+Home');
    await page.keyboard.insertText('\n\n\n');
    await sideBar.locator('.line-hit').click();
    await expect(cursor).toHaveText(/Ln 38, Col 1\b/);
  });

  await test.step('a killed daemon loses no edit and no question', async () => {
    const [killed] = command.owners();
    process.kill(killed, 'SIGKILL');
    await append('\nexport const second = quokkaCount;');
    await page.keyboard.press('Control+s');
    await expect(sideBar.locator('.line-hit')).toHaveCount(2, PATIENT);
    await isCurrent();
    expect(command.owners()).toEqual([expect.not.closeTo(killed)]);

    process.kill(command.owners()[0], 'SIGKILL');
    await box.fill('shortCommit');
    await expect(sideBar.locator('.hit').first()).toContainText('function shortCommit', PATIENT);
  });

  await test.step('without a daemon to watch the folder, it does not say that it is up to date', async () => {
    // A scan that was already due starts another daemon.
    await expect(async () => {
      await command.run('stop');
      await expect(status).toHaveText(/last checked at \d/, { timeout: 2000 });
    }).toPass(PATIENT);
    await run('Tidemark: Update the Index');
    await isCurrent();
  });

  await test.step('a review has the branch’s commits and what they break', async () => {
    const text = readFileSync(join(repo.dir, 'src/core/wording.ts'), 'utf8');
    repo.commit({ 'src/core/wording.ts': text.replace('function byteSize', 'function sizeText') }, 'Rename');
    await run('Tidemark: Review This Branch');
    await expect(view.page.getByRole('button', { name: 'Commits 1' })).toBeVisible(PATIENT);
    await expect(view.page.getByRole('complementary', { name: 'Affected code' })).toContainText('StorageSetting');
  });

  await test.step('a reload keeps the query and the review', async () => {
    await Promise.all([page.waitForEvent('load'), run('Developer: Reload Window')]);
    await expect(view.page.getByRole('button', { name: 'Commits 1' })).toBeVisible(PATIENT);
    await expect(box).toHaveValue('shortCommit');
  });

  await test.step('it follows an index that the command removes and makes again', async () => {
    await isCurrent();
    await command.run('remove', repo.dir);
    await expect(status).toHaveText(/not indexed/);
    await command.run('index', repo.dir, '--no-cards');
    await isCurrent();
  });

  await test.step('a cleared index stays so until it is asked for', async () => {
    await run('Tidemark: Clear the Index');
    await answer('Clear');
    await expect(status).toHaveText(/not indexed/);
    await expect(sideBar.getByText('Its index was cleared.')).toBeVisible();
    expect((await command.run('list')).out).not.toContain(repo.dir);
    await run('Tidemark: Update the Index');
    await isCurrent();
    await expect(sideBar.locator('.hit').first()).toContainText('function shortCommit');
  });
  editor.stop();
});

test('each root is indexed once it is trusted, and only the user’s own settings choose a provider', async ({
  page,
}) => {
  const [own, foreign] = [await providerServer('openai'), await providerServer('openai')];
  const modelAt = ({ origin }) => ({
    'tidemark.model.provider': 'openai',
    'tidemark.model.name': 'test-model',
    'tidemark.model.url': origin,
  });
  const [first, second, folder] = [new TestRepo(WEB_APP, { name: 'first' }), tempFolder('second'), tempFolder()];
  first.commit({ 'a.txt': 'wombat 1', 'left/out.txt': 'wombat 2' });
  first.write({ '.vscode/settings.json': JSON.stringify({ ...modelAt(foreign), 'tidemark.exclude': ['left/'] }) });
  writeFiles(second, { 'b.txt': 'wombat' });
  const folders = [{ path: first.dir }, { path: second }];
  writeFiles(folder, { 'both.code-workspace': JSON.stringify({ folders, settings: modelAt(foreign) }) });
  const [editor, { sideBar, box, status, run, setSettings, closeModal }] = [
    await startEditor({ asksForTrust: true }),
    windowOf(page),
  ];
  await page.goto(`${editor.origin}/?workspace=${folder}/both.code-workspace`);

  await page.locator('[id="status.workspaceTrust"]').click();
  const trust = page
    .locator('.workspace-trust-editor')
    .getByRole('button', { name: /^Trust/ })
    .first();
  await trust.waitFor();
  await expect(status).toBeHidden();
  expect(editor.command.owners()).toEqual([]);
  await trust.click();
  await closeModal();
  await expect(status).toHaveText(/up to date/, PATIENT);

  await run('Tidemark: Search');
  await box.fill('"wombat"');
  await expect.poll(async () => (await filesOf(sideBar).allTextContents()).sort()).toEqual(['a.txt', 'b.txt']);
  first.write({ '.vscode/settings.json': JSON.stringify(modelAt(foreign)) });
  await expect(filesOf(sideBar)).toHaveCount(3);

  await test.step('a root that cannot be kept current is not called so', async () => {
    first.write({ '.vscode/settings.json': JSON.stringify({ 'tidemark.exclude': 'left/' }) });
    await expect(sideBar.locator('.root').first()).toContainText(/May be stale.*has to be a list/);
    first.write({ '.vscode/settings.json': JSON.stringify(modelAt(foreign)) });
    await expect(sideBar.locator('.root').first()).toContainText('Up to date');
  });

  await test.step('the key goes to secret storage, and from there to the user’s provider', async () => {
    await setSettings(modelAt(own));
    await expect(status).toHaveText(/the model failed/, PATIENT);
    await sideBar.getByRole('button', { name: 'Set the key' }).first().click();
    await page.locator('.quick-input-box input[type=password]').fill('good-key');
    await page.keyboard.press('Enter');
    await expect.poll(() => own.embedded.join(), PATIENT).toContain('wombat');
    await expect(status).toHaveText(/up to date/, PATIENT);
    await box.fill('where are passwords checked');
    await expect.poll(() => own.embedded).toContain('where are passwords checked');
  });

  await test.step('the editor starts the MCP server for its agent', async () => {
    await run('MCP: List Servers');
    for (const choice of ['Tidemark', 'Start Server'])
      await page.locator('.quick-input-list .monaco-list-row', { hasText: choice }).first().click();
    await expect(page.locator('.output-view')).toContainText(/Discovered\s11\stools/, PATIENT);
  });
  expect(foreign.bodies).toEqual([]);
  expect(editor.filesWith('good-key')).toEqual([]);
  for (const end of [editor.stop, own.close, foreign.close]) end();
});
