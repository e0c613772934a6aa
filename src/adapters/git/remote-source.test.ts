import { randomBytes } from 'node:crypto';
import { afterAll, afterEach, describe, expect, test } from 'vitest';
import { startEngine } from '../../../e2e/support/engine';
import { TestRepo } from '../../../e2e/support/git';
import { functionsFile, WEB_APP } from '../../../e2e/support/samples';
import { gitHost } from '../../../e2e/support/servers';

describe.each([2, 0])('over protocol %i', async (protocol) => {
  const host = await gitHost({ protocol });
  afterAll(host.close);
  afterEach(() => {
    host.intercept = undefined;
  });

  test('finds branches, tags, commits and the pages of folders', async () => {
    const source = new TestRepo(WEB_APP);
    const first = source.head;
    source.git('tag', '-a', 'v1', '-m', 'one');
    source.git('checkout', '-qb', 'feature/x');
    const second = source.commit({ 'src/new.js': 'export const fresh = 1;' });
    source.git('checkout', '-q', 'main');
    const url = host.serve(source);
    const found = async (...args) => {
      const { ref, root, index } = await (await startEngine()).index(...args);
      return [ref, root, index.commit];
    };
    expect(await found(url)).toEqual(['main', '', first]);
    expect(await found(url, { ref: 'v1' })).toEqual(['v1', '', first]);
    expect(await found(url, { ref: second })).toEqual([second, '', second]);
    expect(await found(url.replace('.git', '/tree/feature/x/src'))).toEqual(['feature/x', 'src', second]);
    expect(await found(url.replace('.git', '/tree/feature/x/src'), { root: '/' })).toEqual(['feature/x', '', second]);
  });

  test('thin packs survive a revert', async () => {
    const [one, two] = [functionsFile('cart', 30), functionsFile('cart', 31)];
    const source = new TestRepo({ 'a.js': one, 'noise.bin': crypto.getRandomValues(new Uint8Array(60_000)) });
    const { engine, index, searcher } = await startEngine();
    const { id } = await index(host.serve(source));
    for (const text of [two, one, two, `${one}// end\n`]) {
      source.commit({ 'a.js': text });
      await engine.update(id);
      expect((await searcher.readFile(id, 'a.js')).text).toBe(text);
    }
  });

  test('an update leans on a pack of several parts, and fetches again if one is lost', async () => {
    const noise = (name) => [`${name}.bin`, Buffer.concat([Buffer.of(0), randomBytes(700_000)])];
    const files = Object.fromEntries(['a', 'b', 'c'].map(noise));
    const source = new TestRepo(files);
    const { engine, index, clones } = await startEngine();
    const { id, sourceId } = await index(host.serve(source));
    const longer = (name) => ({ [name]: Buffer.concat([files[name], Buffer.from('more')]) });
    const sentFor = async (changed) => {
      source.commit(changed);
      host.bytesSent = 0;
      expect((await engine.update(id)).status).toBe('ok');
      return host.bytesSent;
    };
    expect(await sentFor(longer('b.bin'))).toBeLessThan(5000);
    expect(clones.get(sourceId).delete('00000001.pack.2')).toBe(true);
    expect(await sentFor(longer('c.bin'))).toBeGreaterThan(2_000_000);
  });

  test('a pack that is damaged on its way is named, and none of it is kept', async () => {
    const { index, clones } = await startEngine();
    host.intercept = (_request, response) => {
      const write = response.write.bind(response);
      response.write = (part) => write(part.includes('PACK') ? part.with(part.indexOf('PACK') + 3, 0) : part);
    };
    const { lastBuild, sourceId } = await index(host.serve(new TestRepo(WEB_APP)));
    expect(lastBuild.error).toMatchObject({ code: 'bad-pack', message: expect.stringMatching(/checksum/) });
    expect([...clones.get(sourceId).keys()]).toEqual(['state.json']);
  });

  test('a damaged clone is fetched again', async () => {
    const source = new TestRepo(WEB_APP);
    const { engine, index, clones } = await startEngine();
    const { id, sourceId } = await index(host.serve(source));
    clones.get(sourceId).get('00000001.pack').fill(0, 100, 200);
    source.commit({ 'new.txt': 'new' });
    expect(await engine.update(id)).toMatchObject({ status: 'ok', parsedFiles: 1 });
  });

  test.each([
    ['a missing repo', (response) => response.writeHead(404).end(), 'repo-not-found'],
    ['a login', (response) => response.writeHead(401).end(), 'auth-required'],
    ['an outage', (response) => response.writeHead(503).end(), 'host-error'],
    ['a web page', (response) => response.end('<!doctype html><p>Hello'), 'not-git'],
  ])('%s is named, and adds nothing', async (_, answer, code) => {
    const { engine } = await startEngine();
    host.intercept = (_request, response) => answer(response);
    await expect(engine.addRemote({ url: host.serve(new TestRepo(WEB_APP)) })).rejects.toMatchObject({ code });
    expect(await engine.repos()).toEqual([]);
  });

  test('a missing ref and an empty repo are named', async () => {
    const { engine } = await startEngine();
    await expect(engine.addRemote({ url: host.serve(new TestRepo(WEB_APP)), ref: 'mai' })).rejects.toThrow(
      /no branch or tag “mai”.*main/,
    );
    await expect(engine.addRemote({ url: host.serve(new TestRepo()) })).rejects.toMatchObject({ code: 'empty-repo' });
    expect(await engine.repos()).toEqual([]);
  });
});
