import { afterAll, expect, test } from 'vitest';
import { startEngine } from '../../../e2e/support/engine';
import { TestRepo } from '../../../e2e/support/git';
import { manyFiles, WEB_APP } from '../../../e2e/support/samples';
import { gitHost } from '../../../e2e/support/servers';

const host = await gitHost();
afterAll(host.close);

test.each([
  [{ files: 30, chunks: 10_000 }, 'more than 30 files'],
  [{ files: 1000, chunks: 100 }, 'more than 100 chunks'],
])('an update past %o is refused, the index stays, and a pattern is the way out', async (limits, cause) => {
  const source = new TestRepo(WEB_APP);
  const { engine, index, paths, settled } = await startEngine({ limits });
  const { id, index: before } = await index(host.serve(source));
  source.commit(manyFiles(300));
  const { error, parsedFiles } = await engine.update(id);
  expect(error).toEqual({
    code: 'too-large',
    message: expect.stringMatching(`${cause}.*sub-folder.*exclude patterns`),
  });
  expect(parsedFiles).toBeLessThan(150);
  expect((await settled(id)).index).toEqual(before);
  expect((await paths('signCookie'))[0]).toBe('src/session.js');

  await engine.configure(id, { exclude: ['part*/'] });
  expect((await settled(id)).index).toMatchObject({ commit: source.head, files: before.files });
});

test('a first build that is clearly too large is refused unparsed, and starts again with new patterns', async () => {
  const { engine, index, settled } = await startEngine({ limits: { files: 10_000, chunks: 500 } });
  const { id, lastBuild } = await index(host.serve(new TestRepo({ ...WEB_APP, ...manyFiles(4000, 1) })));
  expect(lastBuild).toMatchObject({ parsedFiles: 0, error: { code: 'too-large' } });
  await engine.configure(id, { exclude: ['part*/'] });
  expect((await settled(id)).index.files).toBe(6);
});
