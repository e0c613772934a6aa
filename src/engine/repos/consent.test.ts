/** What is not kept, sent or replaced unasked. e2e/consent.spec.ts has how the page asks. */
import { afterAll, afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { startEngine } from '../../../e2e/support/engine';
import { TestRepo } from '../../../e2e/support/git';
import { providerServer } from '../../../e2e/support/provider';
import { WEB_APP } from '../../../e2e/support/samples';
import { gitHost } from '../../../e2e/support/servers';
import { acceptsOnly, basic } from '../../../e2e/support/stand-ins';

const host = await gitHost();
afterAll(host.close);
afterEach(() => {
  host.intercept = undefined;
});

test('an older index file replaces an index only when told to', async () => {
  const source = new TestRepo(WEB_APP);
  const [url, old, exporter] = [host.serve(source), source.head, await startEngine()];
  const file = await exporter.app.exportIndex((await exporter.index(url)).id);
  source.commit({ 'new.txt': 'novelty' });
  const { app, index } = await startEngine();
  const { id } = await index(url);
  await expect(app.importIndex(file)).rejects.toMatchObject({ code: 'would-replace' });
  expect((await app.settled(id)).index.commit).toBe(source.head);
  await app.importIndex(file, { replace: true });
  expect((await app.settled(id)).index.commit).toBe(old);
});

test('a token is in no record or URL, and outlives its engine only if it is to be kept', async () => {
  host.intercept = acceptsOnly(basic('oauth2:first-secret'));
  const first = await startEngine();
  const { id } = await first.index(host.serve(new TestRepo(WEB_APP)), { token: 'first-secret' });
  expect(JSON.stringify([await first.app.repos(), host.requests.map(({ url }) => url)])).not.toContain('secret');

  const second = await first.reload();
  expect((await second.app.check(id)).error.code).toBe('auth-required');
  await second.app.setToken(id, 'first-secret', { remember: true });

  const { app } = await second.reload();
  expect((await app.check(id)).state).toBe('current');
  host.intercept = acceptsOnly(basic('oauth2:second-secret'));
  expect(await app.check(id)).toMatchObject({ state: 'unknown', hint: expect.stringMatching(/refused the token/) });
});

test('a token does not cross a redirect', async () => {
  const [other, { index }] = [await gitHost(), await startEngine()];
  onTestFinished(other.close);
  other.serve(new TestRepo(WEB_APP), 'team/app');
  host.intercept = ({ url }, response) => response.writeHead(301, { location: other.origin + url }).end();
  expect((await index(`${host.origin}/team/app.git`, { token: 'secret' })).index.files).toBe(6);
  expect(other.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
});

test('a provider gets no code until it is chosen, and no more once it is not', async () => {
  const [provider, { app, index }] = [await providerServer('openai'), await startEngine()];
  onTestFinished(provider.close);
  const { id } = await index(host.serve(new TestRepo(WEB_APP)));
  const model = { ...provider.model, batchSize: 1 };
  await app.modelCost(id, model);
  await app.testModel(model);
  expect(provider.bodies.splice(0).flatMap(({ input }) => input)).toEqual(['test']);

  let release;
  provider.held = new Promise((resolve) => (release = resolve));
  await app.configure(id, { model });
  await vi.waitFor(() => expect(provider.bodies).toHaveLength(1), 20_000);
  await app.configure(id, { model: { provider: 'built-in' } });
  release();
  expect((await app.settled(id)).settings.model).toEqual({ provider: 'built-in' });
  expect(provider.bodies).toHaveLength(1);
});
