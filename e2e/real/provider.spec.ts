import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { RemoteEmbedder } from '../../src/adapters/providers/remote-embedder';
import { cosineOf, quantise } from '../../src/core/vector/vectors';
import { commandLine } from '../support/command';
import { expect, test } from '../support/fixtures';
import { TestRepo, tempFolder } from '../support/git';
import { messagesOf } from '../support/notes';
import { WEB_APP } from '../support/samples';
import { freePort } from '../support/servers';
import { MINILM_FOLDER, startServer } from './programs';

test.use({ cards: true });

/** `ollama create` drops the files' folders, and so confuses the model's two config.json. Its API keeps them. */
async function convertMiniLm(api) {
  const files = {};
  for (const path of readdirSync(MINILM_FOLDER, { recursive: true }).filter((name) => name.includes('.'))) {
    const body = readFileSync(join(MINILM_FOLDER, path));
    files[path] = `sha256:${createHash('sha256').update(body).digest('hex')}`;
    await fetch(`${api}/blobs/${files[path]}`, { method: 'POST', body });
  }
  const body = JSON.stringify({ model: 'minilm', files, stream: false });
  expect(await (await fetch(`${api}/create`, { method: 'POST', body })).json()).toEqual({ status: 'success' });
}

test('Ollama, with MiniLM converted from the hub, serves the page and the command', async ({ app, host }) => {
  const OLLAMA_HOST = `127.0.0.1:${await freePort()}`;
  const env = { OLLAMA_HOST, HOME: tempFolder(), OLLAMA_NO_CLOUD: '1' };
  const stop = await startServer(`http://${OLLAMA_HOST}`, 'ollama', ['serve'], env);
  await convertMiniLm(`http://${OLLAMA_HOST}/api`);
  const model = { provider: 'ollama', name: 'minilm', url: `http://${OLLAMA_HOST}` };

  // The second text is past the model's window, which Ollama refuses when it is told not to cut it.
  const reference = JSON.parse(readFileSync('e2e/fixtures/reference-vectors.json', 'utf8')).minilm;
  const [vector, long] = await new RemoteEmbedder(model, undefined).embed(
    [reference.text, 'a, b; '.repeat(240)],
    'document',
  );
  expect(cosineOf(vector, quantise(Float32Array.from(reference.vector)))).toBeGreaterThan(0.98);
  expect(long.values).toHaveLength(384);

  const source = new TestRepo(WEB_APP);
  await expect(app.testModel({ ...model, name: 'absent' })).rejects.toMatchObject({
    code: 'model-failed',
    message: expect.stringMatching(/not found/),
  });
  const { id } = await app.index(host.serve(source));
  await app.configure(id, { model });
  expect((await app.settled(id, { fully: true })).servingModel.name).toBe('minilm');
  const { hits, notes } = await app.search('automobile storage', { mode: 'meaning' });
  expect([hits[0].path, messagesOf(notes)]).toEqual(['src/garage.py', []]);

  const { json } = commandLine({ EMBEDDING_PROVIDER: 'ollama', OLLAMA_HOST, OLLAMA_MODEL: 'minilm' });
  expect((await json('index', source.dir)).servingModel.name).toBe('minilm');
  expect(await json('search', 'automobile storage', source.dir, '--mode', 'meaning', '--limit', '1')).toMatchObject({
    hits: [{ path: 'src/garage.py' }],
    notes: [],
  });
  stop();
});
