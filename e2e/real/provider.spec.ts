import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { RemoteEmbedder } from '../../src/adapters/providers/remote-embedder';
import { cosineOf, quantise } from '../../src/core/vector/vectors';
import { commandLine } from '../support/command';
import { expect, test } from '../support/fixtures';
import { TestRepo, tempFolder } from '../support/git';
import { WEB_APP } from '../support/samples';
import { freePort, MINILM_FOLDER, startServer, TOOLS_ENV } from './programs';

test('Ollama, with MiniLM converted from the hub, serves the page and the command', async ({ app, host }) => {
  const OLLAMA_HOST = `127.0.0.1:${await freePort()}`;
  const env = { OLLAMA_HOST, HOME: tempFolder(), OLLAMA_NO_CLOUD: '1' };
  const stop = await startServer(`http://${OLLAMA_HOST}`, 'ollama', ['serve'], env);
  execFileSync('ollama', ['create', 'minilm'], { cwd: MINILM_FOLDER, env: { ...TOOLS_ENV, ...env }, stdio: 'pipe' });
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
  const { hits, notices } = await app.search('automobile storage', { mode: 'meaning' });
  expect([hits[0].path, notices]).toEqual(['src/garage.py', []]);

  const { json } = commandLine({ EMBEDDING_PROVIDER: 'ollama', OLLAMA_HOST, OLLAMA_MODEL: 'minilm' });
  expect((await json('index', source.dir)).servingModel.name).toBe('minilm');
  expect(await json('search', 'automobile storage', source.dir, '--limit', '1')).toMatchObject({
    hits: [{ path: 'src/garage.py' }],
    notices: [],
  });
  stop();
});
