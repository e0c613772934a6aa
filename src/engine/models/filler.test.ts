import { expect, onTestFinished, test, vi } from 'vitest';
import { engineOver, startEngine } from '../../../e2e/support/engine';
import { TestRepo } from '../../../e2e/support/git';
import { messagesOf } from '../../../e2e/support/notes';
import { providerServer } from '../../../e2e/support/provider';
import { manyFiles, WEB_APP } from '../../../e2e/support/samples';

async function open(options = undefined) {
  const [provider, running] = [await providerServer('ollama'), await startEngine(options)];
  onTestFinished(provider.close);
  const { id } = await running.addFolder(
    new TestRepo({ ...WEB_APP, ...manyFiles(8, 1), 'secret/z.txt': 'payroll' }).dir,
  );
  const done = () => running.engine.settled(id, { fully: true });
  await running.engine.setPreferences({ cardsPaused: false });
  return { ...running, provider, id, done, model: { ...provider.model, batchSize: 1 } };
}

test.each([
  ['goes back to the built-in model', { model: { provider: 'built-in' } }, (sent) => expect(sent).toHaveLength(1)],
  [
    'excludes a folder',
    { exclude: ['secret/'] },
    (sent) => expect([sent.length > 9, sent.includes('payroll')]).toEqual([true, false]),
  ],
])('when another tab %s, this one stops sending what it should not', async (_, settings, holds) => {
  const { engine, ports, provider, id, model, done } = await open();
  const otherTab = engineOver(ports);
  let release;
  provider.held = new Promise((resolve) => (release = resolve));
  await engine.configure(id, { model: { ...model, rememberKey: true } });
  await vi.waitFor(() => expect(provider.bodies).toHaveLength(1));
  await otherTab.configure(id, settings);
  release();
  await otherTab.settled(id, { fully: true });
  await done();
  holds(provider.bodies.flatMap(({ input }) => input));
});

test('what a call excludes is not sent to the provider that the same call chooses', async () => {
  const { engine, provider, id, model, done } = await open();
  await engine.configure(id, { model, exclude: ['secret/'] });
  expect((await done()).servingModel.provider).toBe('ollama');
  expect(provider.embedded).not.toContain('payroll');
});

test('embedding resumes when the network is back', async () => {
  const { engine, provider, id, model, done } = await open();
  provider.refuse = () => provider.embedded.length >= 3 && 'drop';
  await engine.configure(id, { model });
  expect((await done()).modelWork).toMatchObject({ done: 3, error: { code: 'unreachable' } });
  provider.refuse = undefined;
  await engine.checkSoon();
  const { servingModel, index } = await done();
  expect([servingModel.provider, provider.embedded.length]).toEqual(['ollama', index.chunks]);
});

test('a query that has stopped waiting lets the provider go on loading its model', async () => {
  const { engine, searcher, provider, ports, id, model, done, settled } = await open({ providerTimeoutMs: 50 });
  await engine.configure(id, { model: { ...model, rememberKey: true } });
  await done().then(() => settled(id));
  let load;
  provider.held = new Promise((resolve) => (load = resolve));
  expect(messagesOf((await searcher.search('automobile')).notes)).toEqual(['Keywords only, while test-model loads.']);
  const improved = new Promise((resolve) => ports.bus.listen(({ type }) => type === 'search-improved' && resolve()));
  load();
  await improved;
  expect(provider.embedded.at(-1)).toBe('automobile');
});
