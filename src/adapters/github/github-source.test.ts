import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TestRepo, tempFolder } from '../../../e2e/support/git';
import { messagesOf } from '../../../e2e/support/notes';
import { onGitHub } from '../../../e2e/support/on-github';
import { WEB_APP } from '../../../e2e/support/samples';

test('from the first index to an update and a spent allowance', async () => {
  const source = new TestRepo(WEB_APP);
  const { gitHub, engine, index } = await onGitHub(source);
  Object.assign(gitHub, { treeLimit: 6, busyFor: 1 });
  await expect(index('team/app', { ref: 'nope' })).rejects.toMatchObject({ code: 'ref-not-found' });
  const { id, ...repo } = await index('team/app');
  expect(repo.index.files).toBe(6);

  for (let n = 1; n <= 100; n++) source.git('commit', '--allow-empty', '-qm', `step ${n}`);
  source.commit({ 'new.txt': 'novelty' }, 'the newest');
  expect(await engine.check(id)).toMatchObject({ state: 'behind', commitsBehind: 101, changedFiles: 1 });
  expect((await engine.missing(id)).commits.map(({ id }) => id)).toEqual(
    source.git('rev-list', '-101', 'HEAD').split('\n'),
  );
  gitHub.tampers = true;
  expect((await engine.update(id)).error.message).toMatch(/does not match its blob id/);
  gitHub.tampers = false;
  expect(await engine.update(id)).toMatchObject({ status: 'ok', parsedFiles: 1 });

  gitHub.remaining = 0;
  expect((await engine.check(id)).error.message).toMatch(/is spent, and returns at .*\d\d:\d\d/);
  await engine.check(id);
  expect(gitHub.remaining).toBe(-1);
});

test('a token is sent as GitHub wants it, and a secondary limit is no refusal of it', async () => {
  const { gitHub, engine, index } = await onGitHub(new TestRepo());
  gitHub.refusal = [403, 'Resource protected by organization SAML enforcement.'];
  await expect(index('https://secret:x-oauth-basic@github.com/team/app')).rejects.toMatchObject({
    code: 'auth-required',
    message: expect.stringContaining('SAML'),
  });
  expect(gitHub.authorization).toBe('Bearer secret');
  gitHub.refusal = [403, 'You have exceeded a secondary rate limit. Please wait a few minutes before you try again.'];
  await expect(engine.addRemote({ url: 'team/app', token: 'secret' })).rejects.toMatchObject({ code: 'rate-limited' });
});

test('a tag and a branch of one name are told apart, and a short commit id is found', async () => {
  const source = new TestRepo(WEB_APP);
  const first = source.head;
  source.git('tag', 'v1');
  source.commit({ 'new.txt': 'novelty' });
  source.git('branch', 'v1');
  const { index } = await onGitHub(source);
  const commitOf = async (...args) => (await index(...args)).index.commit;
  expect(await commitOf('team/app', { ref: 'v1' })).toBe(source.head);
  expect(await commitOf('team/app', { ref: 'refs/tags/v1' })).toBe(first);
  expect(await commitOf('https://github.com/team/app/releases/tag/v1')).toBe(first);
  expect((await index('team/app', { ref: first.slice(0, 7) })).ref).toBe(first);
});

test('what a zip leaves out is fetched, and is missing until it has been', async () => {
  const tests = Array.from({ length: 301 }, (_, i) => [`tests/t${i}.txt`, `text ${i}`]);
  const source = new TestRepo({
    ...Object.fromEntries(tests),
    'a.txt': 'a',
    '.gitattributes': 'tests export-ignore\n',
  });
  const { engine, index, settled, searcher } = await onGitHub(source);
  const { id, lastBuild } = await index('team/app');
  expect(lastBuild.error.code).toBe('needs-archive');
  const zip = join(tempFolder(), 'app-main.zip');
  source.git('archive', '--prefix=app-main/', '-o', zip, 'HEAD');
  await engine.addLocal({ kind: 'archive', file: new File([readFileSync(zip)], 'app-main.zip') });
  expect(await settled(id)).toMatchObject({
    index: { files: 302 },
    freshness: { isStale: true, isPartial: true, changedFiles: 1 },
  });
  expect(messagesOf((await searcher.search('text')).notes).join()).toMatch(/lacks 1 file of its commit/);
  expect((await engine.files(id)).filter(({ reason }) => /Not downloaded yet/.test(reason))).toHaveLength(1);
  await engine.update(id);
  expect(await settled(id)).toMatchObject({ index: { files: 303 }, freshness: { state: 'current', isStale: false } });
});
