import { afterAll, expect, test } from 'vitest';
import { startEngine } from '../../../e2e/support/engine';
import { TestRepo } from '../../../e2e/support/git';
import { messagesOf } from '../../../e2e/support/notes';
import { providerServer } from '../../../e2e/support/provider';
import { WEB_APP } from '../../../e2e/support/samples';
import { gitHost } from '../../../e2e/support/servers';
import { acceptsOnly, basic } from '../../../e2e/support/stand-ins';

const [host, provider] = [await gitHost(), await providerServer('openai')];
afterAll(host.close);
afterAll(provider.close);

test('a new token is not stored because the one before it was', async () => {
  const [{ app, index, ports }, url] = [await startEngine(), host.serve(new TestRepo(WEB_APP))];
  const { id } = await index(url, { token: 'first', rememberToken: true });
  host.intercept = acceptsOnly(basic('oauth2:second'));
  await app.addRemote({ url, token: 'second' });
  expect([await ports.store.all('secrets'), (await app.check(id)).state]).toEqual([['first'], 'current']);
  await app.addRemote({ url, rememberToken: true });
  expect(await ports.store.all('secrets')).toEqual(['second']);
  await app.setToken(id, '');
  await expect(app.setToken(id, null, { remember: true })).rejects.toThrow(/No token is in use/);
  host.intercept = undefined;
});

test('a new key is not stored because the one before it was', async () => {
  const { app, index, ports } = await startEngine();
  const { id } = await index(host.serve(new TestRepo(WEB_APP)));
  await app.configure(id, { model: { ...provider.model, key: 'expired-key', rememberKey: true } });
  await app.configure(id, { model: provider.model });
  expect(await ports.store.all('secrets')).toEqual(['expired-key']);
  await app.configure(id, { model: { ...provider.model, key: undefined, rememberKey: true } });
  expect(await ports.store.all('secrets')).toEqual(['good-key']);
});

test('a key that is no longer kept still serves the searches of its tab', async () => {
  const first = await startEngine({ cards: true });
  const { id } = await first.index(host.serve(new TestRepo(WEB_APP)));
  await first.app.configure(id, { model: { ...provider.model, rememberKey: true } });
  await first.settled(id);
  const { service, settled, ports } = await first.reload();
  await service.configure(id, { model: { ...provider.model, key: undefined, rememberKey: false } });
  await settled(id);
  const { hits, notes } = await service.search('automobile', { mode: 'meaning' });
  expect([await ports.store.all('secrets'), messagesOf(notes), hits[0]?.path]).toEqual([[], [], 'src/garage.py']);
});
