import { expect, test } from 'vitest';
import { startEngine } from '../../e2e/support/engine';

test.each([
  ['update', [], 'The repo’s id is missing.'],
  ['search', [5], 'The query must be text.'],
  ['search', ['x', 5], 'The options must be an object.'],
  ['search', ['x', { mode: 'fuzzy' }], 'The value of “mode” must be one of "hybrid", "keyword", "meaning".'],
  ['addRemote', [{ url: 5 }], 'The URL must be text.'],
  ['testModel', [], 'The argument must be an object.'],
  ['testModel', [{ provider: 'ollama', name: 'm', url: 'http://me@localhost' }], expect.stringContaining('no login')],
])('%s(%j) is refused in plain words', async (name, args, message) => {
  const { app } = await startEngine();
  await expect(app[name](...args)).rejects.toMatchObject({ code: 'bad-argument', message });
});
