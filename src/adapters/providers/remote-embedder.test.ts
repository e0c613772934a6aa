import { expect, onTestFinished, test } from 'vitest';
import { startEngine } from '../../../e2e/support/engine';
import { TestRepo } from '../../../e2e/support/git';
import { messagesOf } from '../../../e2e/support/notes';
import { providerServer } from '../../../e2e/support/provider';
import { manyFiles, WEB_APP } from '../../../e2e/support/samples';
import { RemoteEmbedder } from './remote-embedder';

async function open(provider, width = undefined) {
  const server = await providerServer(provider, width);
  onTestFinished(server.close);
  const source = new TestRepo({ ...WEB_APP, ...manyFiles(30, 1) });
  const running = await startEngine({ cards: true });
  const { id } = await running.addFolder(source.dir);
  const use = async (model) => {
    await running.engine.configure(id, { model });
    if (model.key) await running.searcher.holdKey(model, model.key);
    return running.settled(id);
  };
  return { ...running, server, source, id, use };
}

test.each(['openai', 'openrouter', 'voyage', 'ollama', 'gemini'])(
  '%s: stops on a bad key, waits, shrinks its batch and loses nothing',
  async (provider) => {
    const { server, use, paths, searcher, engine, id } = await open(provider);
    expect(await use({ ...server.model, key: 'bad-key' })).toMatchObject({
      servingModel: { provider: 'built-in' },
      modelWork: { error: { code: 'bad-key' } },
    });
    expect(server.bodies).toHaveLength(1);

    const refusals = [
      [429, {}, { 'retry-after': '0.1' }],
      [429, {}],
    ];
    server.refuse = (texts) => (texts.length > 10 ? [413, {}] : refusals.shift());
    const repo = await use(server.model);
    expect([repo.servingModel.provider, repo.modelWork, server.embedded.length]).toEqual([
      provider,
      undefined,
      repo.index.chunks,
    ]);
    expect(JSON.stringify([repo, await (await engine.exportIndex(id)).text()])).not.toContain('good-key');
    expect((await paths('automobile', { mode: 'meaning' }))[0]).toBe('src/garage.py');
    if (provider === 'voyage' || provider === 'gemini')
      expect(JSON.stringify(server.bodies.slice(-2))).toMatch(/document.*query/i);

    server.close();
    const { hits, notes } = await searcher.search('signCookie');
    expect([hits[0].path, messagesOf(notes).join()]).toEqual([
      'src/session.js',
      expect.stringMatching(/Keywords only/),
    ]);
  },
);

test('the old vectors serve until the new are whole, a retry fills only the gaps, and switching back is free', async () => {
  const { server, use, paths, source, engine, id, settled, addFolder } = await open('openai');
  const narrow = await providerServer('ollama', 100);
  onTestFinished(narrow.close);
  await use(server.model);
  narrow.refuse = () => narrow.embedded.length >= 16 && [404, { error: 'model not found' }];
  expect(await use(narrow.model)).toMatchObject({
    servingModel: { provider: 'openai' },
    modelWork: { done: 16, error: { code: 'model-failed' } },
  });
  expect((await paths('automobile', { mode: 'meaning' }))[0]).toBe('src/garage.py');
  let calls = 0;
  narrow.refuse = () => calls++ % 2 === 0 && [500, {}];
  const { index } = await use(narrow.model);
  expect(narrow.embedded).toHaveLength(index.chunks);

  server.embedded.length = 0;
  await use(server.model);
  source.write({ 'new.txt': 'a bicycle' });
  await engine.update(id);
  await settled(id);
  expect(server.embedded).toEqual(['a bicycle']);
  await settled((await addFolder(new TestRepo({ 'van.py': '# a truck and a car', 'soup.py': '# onions' }).dir)).id);
  expect((await paths('automobile', { mode: 'meaning' })).slice(0, 3)).toEqual(
    expect.arrayContaining(['src/garage.py', 'van.py']),
  );
});

test('a text past the model’s window is embedded in parts', async () => {
  const server = await providerServer('ollama');
  onTestFinished(server.close);
  server.refuse = ([text]) => text.length > 400 && [400, { error: 'the input length exceeds the context length' }];
  const text = `${'filler '.repeat(200)}distinctive`;
  await new RemoteEmbedder(server.model, 'good-key').embed([text], 'document');
  expect(server.embedded.join('')).toBe(text);
});
