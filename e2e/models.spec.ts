import { readFileSync } from 'node:fs';
import { builtInFiles } from '../src/adapters/embedders/built-in';
import { serveApp } from '../src/cli/serve';
import { cosineOf, quantise } from '../src/core/vector/vectors';
import { assets } from './support/engine';
import { choose, drive, expect, test } from './support/fixtures';
import { TestRepo, tempFolder, writeFiles } from './support/git';
import { messagesOf } from './support/notes';
import { providerServer } from './support/provider';
import { WEB_APP } from './support/samples';
import { listen } from './support/servers';
import { tinyModel } from './support/tiny-model';

test.use({ cards: true });

async function openModelSettings(page) {
  await choose(page, 'Repo actions', 'Files and settings');
  await page.getByRole('button', { name: 'Model', exact: true }).click();
}

test('an ONNX model from a mirror, on threads, gives its Python library’s vectors', async ({ page, host }) => {
  const reference = JSON.parse(readFileSync('e2e/fixtures/reference-vectors.json', 'utf8')).minilm;
  let isBroken = true;
  const referrers = new Set();
  const mirror = await listen(async ({ url, headers }, response) => {
    referrers.add(headers.referer);
    const file = await builtInFiles(assets.load)(url.replace('/some/model/resolve/main/', ''));
    response.writeHead(file ? 200 : 404, { 'access-control-allow-origin': '*' });
    response.end(isBroken && url.endsWith('.onnx') ? '<!doctype html>' : file && Buffer.from(await file.arrayBuffer()));
  });
  const server = await serveApp('dist', 0);
  await page.goto(`http://localhost:${server.address().port}/`);
  expect(await page.evaluate(() => crossOriginIsolated)).toBe(true);
  const app = drive(page);
  const long = `${'a, b; '.repeat(230)}a violin concerto played by an orchestra`;
  const { id } = await app.index(
    host.serve(new TestRepo({ 'a.txt': reference.text, 'long.txt': long, 'short.txt': 'a, b; '.repeat(230) })),
  );
  const use = async () => {
    await app.configure(id, { model: { provider: 'onnx', name: 'some/model', url: mirror.origin, embeds: 'chunks' } });
    return app.settled(id, { fully: true });
  };
  expect((await use()).modelWork.error.message).toMatch(/sent a web page/);
  isBroken = false;
  expect((await use()).servingModel.name).toBe('some/model');
  expect([...referrers]).toEqual([undefined]);

  const stored = await page.evaluate(async () => {
    const done = (request) =>
      new Promise((resolve) => request.addEventListener('success', () => resolve(request.result)));
    const vectors = await done(
      (await done(indexedDB.open('tidemark'))).transaction('cards').objectStore('cards').getAll(),
    );
    return vectors.map(({ values, scale }) => ({ values: [...values], scale }));
  });
  expect(
    Math.max(...stored.map((vector) => cosineOf(vector, quantise(Float32Array.from(reference.vector))))),
  ).toBeGreaterThan(0.98);
  mirror.close();
  await page.reload();
  await app.settled(id, { fully: true });
  const { hits, notes } = await app.search('music', { mode: 'meaning' });
  expect(hits[0].path).toBe('long.txt');
  expect(messagesOf(notes).join()).not.toMatch(/Keywords only/);
  server.closeAllConnections();
  server.close();
});

test('a model folder from disk can be used and deleted', async ({ page, app, host }) => {
  const { id } = await app.index(host.serve(new TestRepo(WEB_APP)));
  const folder = tempFolder('tiny');
  writeFiles(folder, tinyModel({ mapped: true }));
  await openModelSettings(page);
  const chooser = page.waitForEvent('filechooser');
  await page.getByRole('button', { name: 'Open a model folder' }).click();
  await (await chooser).setFiles(folder);
  await page.getByText('The code stays here').waitFor();
  await page.getByRole('button', { name: 'Use this model' }).click();
  await expect(page.getByText('Searches use tiny-')).toBeVisible();
  await app.settled(id, { fully: true });
  expect(messagesOf((await app.search('park car')).notes)).toEqual([]);
  await page.keyboard.press('Escape');
  await page.getByRole('button', { name: 'Settings', exact: true }).click();
  await page.getByRole('button', { name: /^Delete its/ }).click();
  await expect(page.getByRole('button', { name: /^Delete its/ })).toBeHidden();
});

test('a provider: who gets the code, CORS told from a bad key, keyword hits before its answer, and a key that is not kept', async ({
  page,
  app,
  host,
}) => {
  const provider = Object.assign(await providerServer('ollama'), { cors: false });
  const { id } = await app.index(host.serve(new TestRepo(WEB_APP)));
  await openModelSettings(page);
  await page.getByRole('dialog').getByRole('combobox').selectOption('ollama');
  await page.getByLabel('Base URL').fill(provider.origin);
  await expect(page.getByRole('dialog')).toContainText(
    new RegExp(`:${provider.port} will receive this repo’s code, about \\d+ tokens`),
  );
  for (const [key, outcome] of [
    ['good-key', /OLLAMA_ORIGINS=http/],
    ['bad-key', /refused the key/],
    ['good-key', /connection works/],
  ]) {
    await page.getByLabel('Key', { exact: true }).fill(key);
    await page.getByRole('button', { name: 'Test connection' }).click();
    await expect(page.getByRole('dialog')).toContainText(outcome);
    provider.cors = true;
  }
  expect(provider.embedded).toEqual(['search_query: test']);
  await page.getByRole('button', { name: 'Use this model' }).click();
  await expect(page.getByText('Searches use nomic-embed-text')).toBeVisible();
  await app.settled(id, { fully: true });
  expect((await app.paths('automobile', { mode: 'meaning' }))[0]).toBe('src/garage.py');

  await page.keyboard.press('Escape');
  let answer;
  provider.held = new Promise((resolve) => (answer = resolve));
  await page.getByLabel('Search code').fill('session cookie');
  const results = page.getByRole('region', { name: 'Results' });
  await expect(results).toContainText('src/session.js');
  await expect(results).toHaveAttribute('aria-busy', 'true');
  answer();
  await expect(results).toHaveAttribute('aria-busy', 'false');

  await page.reload();
  await app.settled(id, { fully: true });
  expect(messagesOf((await app.search('cookie')).notes).join()).toMatch(/Keywords only.*asks for a key/);
  provider.close();
});
