import { expect, test } from 'vitest';
import { environmentOf, modelFromEnvironment } from './environment';

const ollama = (env) => modelFromEnvironment({ env: { EMBEDDING_PROVIDER: 'Ollama', ...env } });

test.each([
  ['0.0.0.0', 'http://0.0.0.0:11434'],
  ['box:8080', 'http://box:8080'],
  [':9', 'http://127.0.0.1:9'],
  ['::1', 'http://[::1]:11434'],
  ['[::1]:9', 'http://[::1]:9'],
  ['box/ollama', 'http://box:11434/ollama'],
  ['https://ollama.example.com', 'https://ollama.example.com'],
])('OLLAMA_HOST=%s', (OLLAMA_HOST, url) => expect(ollama({ OLLAMA_HOST }).url).toBe(url));

test('OLLAMA_MODEL goes before EMBEDDING_MODEL, for Ollama alone', () => {
  const env = { OLLAMA_MODEL: 'own', EMBEDDING_MODEL: 'general' };
  expect([ollama(env).name, ollama({ ...env, EMBEDDING_PROVIDER: 'openai' }).name]).toEqual(['own', 'general']);
});

test.each([
  { provider: 'built-in' },
  { provider: 'voyage', name: 'chosen', url: 'http://chosen/v1', key: 'chosen' },
  { provider: 'voyage', name: 'chosen', url: 'http://chosen/v1' },
  { provider: 'ollama', name: 'chosen', url: 'http://chosen:1' },
])('the environment of %j gives that model, whatever is inherited', (model) => {
  const names = [
    'EMBEDDING_MODEL',
    'OLLAMA_MODEL',
    'OLLAMA_HOST',
    'VOYAGE_API_KEY',
    'VOYAGEAI_API_KEY',
    'VOYAGEAI_BASE_URL',
  ];
  const inherited = { EMBEDDING_PROVIDER: 'openai', ...Object.fromEntries(names.map((name) => [name, 'inherited'])) };
  const given = Object.entries({ ...inherited, ...environmentOf(model) }).filter(([, value]) => value !== null);
  expect(modelFromEnvironment({ env: Object.fromEntries(given) })).toEqual(model);
});
