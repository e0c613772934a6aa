/** What the app keeps of tokens and keys, and what it asks on an origin that other sites share. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dumpProfile } from './support/databases';
import { startEngine } from './support/engine';
import { choose, drive, drop, expect, pasteUrl, SUB_PATH, test } from './support/fixtures';
import { TestRepo, tempFolder } from './support/git';
import { providerServer } from './support/provider';
import { WEB_APP } from './support/samples';
import { acceptsOnly, basic } from './support/stand-ins';

/** Read from IndexedDB, as another site of the origin could. */
const storedSecrets = async (page) =>
  JSON.parse(await dumpProfile(page))
    .find(({ name }) => name === 'tidemark')
    .tables.secrets.map(([, value]) => value)
    .sort();
const press = (page, name) => page.getByRole('button', { name, exact: true }).click();
const tokenField = (page) => page.getByRole('textbox', { name: 'Access token' });

test('a token is stored exactly when Keep is ticked @quick', async ({ page, app, host }) => {
  const url = host.serve(new TestRepo(WEB_APP));
  host.intercept = acceptsOnly(basic('oauth2:first'));
  const { id } = await app.index(url, { token: 'first', rememberToken: true });
  host.intercept = acceptsOnly(basic('oauth2:second'));
  await press(page, 'Add repo');
  await pasteUrl(page, url);
  await tokenField(page).fill('second');
  await expect(page.getByLabel('Keep it')).not.toBeChecked();
  await page.keyboard.press('Enter');
  await expect(page.getByRole('dialog')).toHaveCount(0);
  expect(await storedSecrets(page)).toEqual([]);

  await choose(page, 'Repo actions', 'Files and settings');
  await page.getByRole('dialog').getByRole('button', { name: 'Settings', exact: true }).click();
  for (const keeps of [true, false]) {
    await page.getByRole('button', { name: /token/i }).click();
    await page.getByLabel('Keep it').setChecked(keeps);
    await page.getByRole('dialog', { name: 'Access token' }).getByRole('button', { name: 'Save' }).click();
    await expect(page.getByRole('dialog')).toHaveCount(1);
    expect(await storedSecrets(page)).toEqual(keeps ? ['second'] : []);
    expect((await app.check(id)).state).toBe('current');
  }
});

test.describe('on an origin that other sites share', () => {
  test.use({ sitePath: SUB_PATH });

  test('no token or key is stored, and those that an earlier release stored are deleted', async ({
    page,
    app,
    host,
  }) => {
    host.intercept = acceptsOnly(basic('oauth2:secret'));
    const provider = await providerServer('openai');
    const { id, sourceId } = await app.index(host.serve(new TestRepo(WEB_APP)), {
      token: 'secret',
      rememberToken: true,
    });
    await app.setToken(id, 'secret', { remember: true });
    await app.configure(id, { model: { ...provider.model, rememberKey: true } });
    await expect.poll(async () => (await app.repos())[0].servingModel.provider).toBe('openai');
    expect([await storedSecrets(page), (await app.check(id)).state]).toEqual([[], 'current']);

    await page.evaluate(
      (records) =>
        new Promise((resolve) => {
          indexedDB.open('tidemark').onsuccess = ({ target: { result: database } }) => {
            const transaction = database.transaction('secrets', 'readwrite');
            for (const [key, value] of records) transaction.objectStore('secrets').put(value, key);
            transaction.oncomplete = resolve;
            database.close();
          };
        }),
      [
        [sourceId, 'secret'],
        ['key https://unused.invalid', 'old-key'],
      ],
    );
    expect(await storedSecrets(page)).toEqual(['old-key', 'secret']);
    await page.reload();
    await expect.poll(() => storedSecrets(page)).toEqual([]);
    expect((await app.check(id)).state).toBe('current');
    await page.reload();
    expect((await app.check(id)).error.code).toBe('auth-required');
    provider.close();
  });

  test('private code is indexed only after a question, and public code without one', async ({ page, app, host }) => {
    const source = new TestRepo(WEB_APP);
    const [zip, indexFile, exporter] = [
      join(tempFolder(), 'shop.zip'),
      join(tempFolder(), 'a.tidemark'),
      await startEngine(),
    ];
    source.git('archive', '-o', zip, 'HEAD');
    const exported = await exporter.app.exportIndex((await exporter.addFolder(source.dir)).id);
    writeFileSync(indexFile, Buffer.from(await exported.arrayBuffer()));
    const privateUrl = host.serve(source);
    const question = page.getByRole('dialog', { name: 'Index private code here?' });
    const answer = async (name) => {
      await question.getByRole('button', { name }).click();
      await expect(question).toBeHidden();
    };
    const kinds = async () => (await drive(page).repos()).map(({ source }) => source.kind);

    for (const name of ['Open folder', 'Open archive or index']) {
      await press(page, name);
      await answer('Cancel');
    }
    await pasteUrl(page, privateUrl.replace('://', '://oauth2:secret@'));
    await answer('Cancel');
    host.intercept = acceptsOnly(basic('oauth2:secret'));
    await pasteUrl(page, privateUrl);
    await tokenField(page).fill('secret');
    await expect(page.getByLabel('Keep it')).toHaveCount(0);
    await page.keyboard.press('Enter');
    await answer('Cancel');
    expect([await kinds(), host.requests.filter(({ headers }) => headers.authorization)]).toEqual([[], []]);
    await press(page, 'Index');
    await answer('Index it anyway');
    await expect.poll(kinds).toEqual(['remote']);
    await app.settled((await app.repos())[0].id);

    for (const [path, kind] of [
      [source.dir, 'folder'],
      [zip, 'archive'],
      [indexFile, 'import'],
    ]) {
      const before = await kinds();
      await drop(page, path);
      await answer('Cancel');
      await expect(page.getByText('Opening…')).toHaveCount(0);
      expect(await kinds()).toEqual(before);
      await drop(page, path);
      await answer('Index it anyway');
      await expect.poll(kinds).toEqual([...before, kind]);
    }

    host.intercept = undefined;
    await press(page, 'Add repo');
    await pasteUrl(page, host.serve(new TestRepo(WEB_APP)));
    await expect.poll(kinds).toEqual(['remote', 'folder', 'archive', 'import', 'remote']);
  });
});
