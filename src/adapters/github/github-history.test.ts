import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { byLine, gitBlame, gitLog, gitNumstat, idsOf, numstat } from '../../../e2e/support/git-oracle';
import { onGitHub } from '../../../e2e/support/on-github';
import { cart, story } from '../../../e2e/support/story';

const PATH = 'src/cart.js';
const FIXTURE = 'e2e/fixtures/github-answers-v1.json.gz';

test.each([undefined, 'token'])('with the token %s, answers equal git’s, and are asked for once', async (token) => {
  const source = story();
  source.git('update-ref', 'refs/pull/4/head', 'discount');
  const { gitHub, app, engine, index } = await onGitHub(source);
  const { id } = await index('team/app');
  if (token) await engine.setToken(id, token);
  gitHub.pullBases[4] = 'guard';
  expect((await engine.refs(id)).map(({ name }) => name)).toEqual(['discount', 'guard', 'main', 'v1']);
  expect((await app.compare(id, { against: 'target', head: 'refs/pull/4/head' })).from).toBe(source.ids.avoid);
  const ask = async () => {
    expect(idsOf((await app.history(id)).commits)).toEqual(gitLog(source.dir));
    expect(idsOf((await app.history(id, { path: PATH })).commits)).toEqual(gitLog(source.dir, '--follow', '--', PATH));
    expect(idsOf((await app.history(id, { path: PATH, lines: [1, 4] })).commits)).toEqual(
      gitLog(source.dir, `-L1,4:${PATH}`),
    );
    expect(byLine(await app.blame(id, PATH))).toEqual(gitBlame(source.dir, PATH));
    expect(numstat(await app.compare(id, { against: 'ref:v1', head: 'discount' }))).toEqual(
      gitNumstat(source.dir, 'v1...discount'),
    );
    expect(idsOf((await app.search('type:commit author:grace path:src/cart.js')).commits)).toEqual([
      source.ids.avoid,
      source.ids.raise,
    ]);
    expect(idsOf((await app.search('type:diff "1.25"')).commits)).toEqual([source.ids.raise]);
  };
  await ask();
  gitHub.close();
  await ask();
});

test('a blame that runs past the versions that may be read marks the lines that could be older', async () => {
  const source = story();
  for (let rate = 0; rate < 101; rate++) source.commit({ [PATH]: cart({ rate }) });
  const { app, index } = await onGitHub(source);
  const ranges = await app.blame((await index('team/app')).id, PATH);
  expect(ranges.map(({ commit, cut }) => cut?.reason ?? commit.id)).toEqual([
    expect.stringContaining('100 versions'),
    source.head,
    expect.stringContaining('100 versions'),
  ]);
});

test('answers that were kept in version 1 are read', async () => {
  const source = story();
  const { gitHub, app, index, clones } = await onGitHub(source);
  const { id, sourceId } = await index('team/app');
  if (process.env.WRITE_FIXTURES && !existsSync(FIXTURE)) {
    await app.blame(id, PATH);
    writeFileSync(
      FIXTURE,
      gzipSync(JSON.stringify([...clones.get(sourceId)].map(([name, bytes]) => [name, [...bytes]]))),
    );
  }
  const kept = JSON.parse(gunzipSync(readFileSync(FIXTURE)));
  clones.set(sourceId, new Map(kept.map(([name, bytes]) => [name, Uint8Array.from(bytes)])));
  gitHub.close();
  expect(byLine(await app.blame(id, PATH))).toEqual(gitBlame(source.dir, PATH));
});
