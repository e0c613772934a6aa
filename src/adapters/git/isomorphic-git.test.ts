/**
 * What this folder assumes of isomorphic-git, tested on the library itself against real git. Each group names the code
 * that relies on it. A failure among the limitations means that an upgrade may have made a workaround unnecessary.
 */
import fs from 'node:fs';
import { getRemoteInfo2, fetch as gitFetch, listServerRefs } from 'isomorphic-git';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { runGit, TestRepo, tempFolder, writeFiles } from '../../../e2e/support/git';
import { gitHost } from '../../../e2e/support/servers';
import { FetchGitdir } from './fetch-gitdir';
import { DELIMITER, FLUSH, linesOf, pktLines } from './pkt-line';

const LONG_TEXT = Array.from({ length: 200 }, (_, n) => `line ${n}\n`).join('');
const source = new TestRepo({ 'a.txt': LONG_TEXT });
const first = source.head;
source.git('branch', 'old');
source.git('tag', '-a', '-m', 'v1', 'v1');
const second = source.commit({ 'a.txt': `${LONG_TEXT}one more\n` });
const tag = source.git('rev-parse', 'v1');

const host = await gitHost();
const url = host.serve(source);
afterAll(host.close);

const V2 = { 'git-protocol': 'version=2' };
const SERVICE = pktLines(['# service=git-upload-pack']) + FLUSH;
const CAPABILITIES = 'multi_ack_detailed side-band-64k ofs-delta shallow';

const bytesOf = async (response) => Buffer.from(await (await response).arrayBuffer());
const discover = (headers = {}) => bytesOf(fetch(`${url}/info/refs?service=git-upload-pack`, { headers }));
const uploadPack = (body, headers = {}) =>
  bytesOf(
    fetch(`${url}/git-upload-pack`, {
      method: 'POST',
      body,
      headers: { 'content-type': 'application/x-git-upload-pack-request', ...headers },
    }),
  );
const [advertisementV0, advertisementV2] = await Promise.all([discover(), discover(V2)]);

/** An invented advertisement, with a branch for each id. */
const advertising = (ids, capabilities = CAPABILITIES) =>
  SERVICE + pktLines([`${ids[0]} HEAD\0${capabilities}`, ...ids.map((id, i) => `${id} refs/heads/${i}`)]) + FLUSH;

/** Records the requests. Like `httpPlugin`, it answers with no headers. `post` returns bytes or a generator of them. */
function recordingPlugin(advertisement, post = uploadPack) {
  const requests = [];
  async function request({ url, method, headers, body = [] }) {
    const text = Buffer.concat([...body]).toString();
    requests.push({ url, method, headers, text });
    const reply = method === 'POST' ? await post(text) : advertisement;
    const parts = async function* () {
      yield* reply.next ? reply : [Uint8Array.from(Buffer.from(reply))];
    };
    return { url, statusCode: 200, statusMessage: 'OK', headers: {}, body: parts() };
  }
  return { request, requests };
}

/** Runs `fetch` in a git directory that holds only `files`. Writing the pack fails, which stops it there. */
async function runFetch({ advertisement = advertising([second]), post = uploadPack, files = {}, ...options } = {}) {
  const gitdir = tempFolder();
  writeFiles(gitdir, files);
  const written = new Map();
  const writeFile = async (path, data) => {
    written.set(path.slice(gitdir.length + 1), data);
    if (path.endsWith('.pack')) throw new Error('stopped at the pack');
  };
  const http = recordingPlugin(advertisement, post);
  const given = { fs: { promises: { ...fs.promises, writeFile } }, gitdir, http, url, ref: 'HEAD', ...options };
  const error = await gitFetch(given).then(
    () => undefined,
    (error) => error,
  );
  const pack = [...written].find(([path]) => path.endsWith('.pack'))?.[1];
  const text = http.requests[1]?.text ?? '';
  return { error, pack, written: [...written.keys()], requests: http.requests, text, lines: linesOf(text) };
}

/** A stand-in for a commit that is already stored: a packed ref, and an empty file as its loose object. */
const having = (id) => ({
  'packed-refs': `${id} refs/have/${id}\n`,
  [`objects/${id.slice(0, 2)}/${id.slice(2)}`]: '',
});
const starting = (word, lines) => lines.filter((line) => line.startsWith(`${word} `));
const capabilitiesIn = (lines) => lines[0].split(' ').slice(2);

/** The ids in a pack, according to git. It throws unless the pack is intact and holds the bases of its deltas. */
function idsIn(pack) {
  const { dir } = new TestRepo();
  runGit(dir, ['index-pack', '--stdin'], { input: pack });
  return runGit(dir, ['cat-file', '--batch-all-objects', '--batch-check=%(objectname)']).split('\n');
}

describe('httpPlugin relies on fetch to', () => {
  test('send one GET and then one POST through the plugin, and accept replies without headers', async () => {
    const { requests, pack } = await runFetch();
    expect(requests.map(({ method }) => method)).toEqual(['GET', 'POST']);
    expect(idsIn(pack)).toContain(second);
  });

  test('reject with the very error that the plugin throws', async () => {
    const thrown = new Error('refused');
    expect((await runFetch({ post: () => Promise.reject(thrown) })).error).toBe(thrown);
  });
});

describe('fetchPack relies on fetch to', () => {
  test('want every advertised branch', async () => {
    const { lines } = await runFetch({ advertisement: advertising([second, first]) });
    expect([...new Set(starting('want', lines).map((line) => line.split(' ')[1]))]).toEqual([second, first]);
  });

  test('want an advertised id whatever its type, so that a blob can be fetched alone', async () => {
    const blob = source.git('rev-parse', 'HEAD:a.txt');
    expect(idsIn((await runFetch({ advertisement: advertising([blob]) })).pack)).toEqual([blob]);
  });

  test('send the wants with capabilities on the first, then shallow and deepen, a flush, the haves and done', async () => {
    const { text, lines } = await runFetch({ depth: 3, files: { ...having(first), shallow: `${first}\n` } });
    expect(lines[0]).toMatch(new RegExp(`^want ${second} [ -~]+$`));
    const scope = [...starting('want', lines), `shallow ${first}`, 'deepen 3'];
    expect(text).toBe(pktLines(scope) + FLUSH + pktLines([`have ${first}`, 'done']));
  });

  test('ask for side bands, offset deltas and detailed acknowledgements only where they are advertised', async () => {
    const asked = async (offered) =>
      capabilitiesIn((await runFetch({ advertisement: advertising([second], offered) })).lines);
    expect(await asked(CAPABILITIES)).toEqual(['multi_ack_detailed', 'side-band-64k', 'ofs-delta']);
    expect(await asked('side-band-64k')).toEqual(['side-band-64k']);
  });

  test('send no deepen line when depth is undefined', async () => {
    expect(starting('deepen', (await runFetch({ depth: undefined })).lines)).toEqual([]);
  });

  test('send no shallow line to a host without that capability', async () => {
    const advertisement = advertising([second], 'side-band-64k');
    const { lines } = await runFetch({ advertisement, files: { shallow: `${first}\n` } });
    expect(lines.map((line) => line.split(' ')[0])).toEqual(expect.arrayContaining(['want', 'done']));
    expect(starting('shallow', lines)).toEqual([]);
  });

  test.each([
    ['in protocol 0', () => pktLines([`shallow ${second}`]) + FLUSH + pktLines(['NAK']) + FLUSH],
    ['in protocol 2', () => pktLines(['packfile']) + FLUSH],
    [
      'in protocol 2, less its shallow-info heading',
      () => `${pktLines([`shallow ${second}`])}${DELIMITER}${pktLines(['packfile'])}${FLUSH}`,
    ],
  ])('resolve for a reply whose pack has been taken out, %s', async (_, post) => {
    expect(await runFetch({ post, depth: 1 })).toMatchObject({ error: undefined, pack: undefined });
  });

  test('resolve without writing a pack when the host has nothing to send', async () => {
    expect(await runFetch({ files: having(second) })).toMatchObject({ error: undefined, pack: undefined });
  });
});

function fetchInProtocol2(deepen) {
  return uploadPack(
    pktLines(['command=fetch']) + DELIMITER + pktLines([`want ${second}`, ...deepen, 'done']) + FLUSH,
    V2,
  );
}

describe('FetchGitdir relies on fetch to', () => {
  test('send a have for each packed ref whose loose object exists, without parsing the object', async () => {
    expect(starting('have', (await runFetch({ files: having(first) })).lines)).toEqual([`have ${first}`]);
  });

  test('send a shallow line for each line of the shallow file, and none if that is empty', async () => {
    const sent = async (shallow) => starting('shallow', (await runFetch({ files: { shallow } })).lines);
    expect(await sent(`${first}\n${second}\n`)).toEqual([`shallow ${first}`, `shallow ${second}`]);
    expect(await sent('')).toEqual([]);
  });

  test('need no config, no HEAD and no file system methods other than the ones that it has', async () => {
    const gitdir = new FetchGitdir([first], [first]);
    const http = recordingPlugin(advertising([second]), () => pktLines([`shallow ${second}`, 'NAK']) + FLUSH);
    await gitFetch({ fs: gitdir.fs, gitdir: FetchGitdir.PATH, http, url, ref: 'HEAD', depth: 1 });
    expect(linesOf(http.requests[1].text)).toEqual(expect.arrayContaining([`have ${first}`, `shallow ${first}`]));
  });
});

describe('GitConnection relies on getRemoteInfo2 to', () => {
  const infoFrom = (advertisement) => getRemoteInfo2({ http: recordingPlugin(advertisement), url });

  test('report protocol 2, with the features of fetch as words in one string', async () => {
    const { protocolVersion, capabilities } = await infoFrom(advertisementV2);
    expect(protocolVersion).toBe(2);
    expect(capabilities.fetch.split(' ')).toEqual(expect.arrayContaining(['shallow', 'filter']));
  });

  test('report protocol 0 as version 1, with a key for each capability', async () => {
    const { protocolVersion, capabilities } = await infoFrom(advertisementV0);
    expect(protocolVersion).toBe(1);
    expect(Object.keys(capabilities)).toEqual(expect.arrayContaining(['shallow', 'filter', 'thin-pack']));
  });

  test('report no capabilities for an advertisement without refs', async () => {
    expect((await infoFrom(SERVICE + FLUSH)).capabilities).toEqual({});
  });

  test.each(['<!doctype html><title>Sign in</title>', `${second}\trefs/heads/main\n`, ''])(
    'reject %j, which is not the smart protocol',
    (reply) => expect(infoFrom(reply)).rejects.toThrow(),
  );
});

const listFrom = (http, prefix) => listServerRefs({ http, url, prefix, symrefs: true, peelTags: true });

describe.each([
  ['protocol 2', advertisementV2, ['GET', 'POST']],
  ['protocol 0', advertisementV0, ['GET']],
])('in %s, GitConnection relies on listServerRefs to', (_, advertisement, methods) => {
  const plugin = () => recordingPlugin(advertisement, (request) => uploadPack(request, V2));

  test(`list only the refs with the prefix, by ${methods.join(' and ')}`, async () => {
    const http = plugin();
    expect(await listFrom(http, 'refs/heads/')).toEqual([
      { ref: 'refs/heads/main', oid: second },
      { ref: 'refs/heads/old', oid: first },
    ]);
    expect(http.requests.map(({ method }) => method)).toEqual(methods);
  });

  test('give the target of HEAD', async () => {
    expect(await listFrom(plugin(), 'HEAD')).toEqual([{ ref: 'HEAD', oid: second, target: 'refs/heads/main' }]);
  });

  test('give an annotated tag once, with its commit', async () => {
    expect(await listFrom(plugin(), 'refs/tags/v1')).toEqual([{ ref: 'refs/tags/v1', oid: tag, peeled: first }]);
  });
});

describe('limitations that are worked around:', () => {
  test('fetch asks for neither a thin pack nor a filter, though the host offers both', async () => {
    const { text, lines } = await runFetch({ advertisement: advertisementV0 });
    expect(capabilitiesIn(lines)).toContain('side-band-64k');
    expect(text).not.toMatch(/thin-pack|filter/);
  });

  test('fetch collects the whole pack, and writes it in one call', async () => {
    const { pack } = await runFetch();
    expect(idsIn(pack)).toEqual(source.git('rev-list', '--objects', '--no-object-names', second).split('\n').sort());
  });

  test('fetch does not ask for protocol 2', async () => {
    const { requests } = await runFetch();
    expect(JSON.stringify(requests.map(({ headers }) => headers))).not.toContain('version=2');
  });

  test('fetch rejects the shallow-info heading of protocol 2', async () => {
    expect((await runFetch({ post: () => fetchInProtocol2(['deepen 1']) })).error.code).toBe('InvalidOidError');
  });

  test('fetch rejects a depth if the host lacks the shallow capability', async () => {
    const { error } = await runFetch({ advertisement: advertising([second], 'side-band-64k'), depth: 1 });
    expect(error.code).toBe('RemoteCapabilityError');
  });

  test('fetch moves its refs even if no pack arrives', async () => {
    const { written, pack } = await runFetch({ post: () => pktLines(['NAK', '\x03out of memory']) });
    expect(written).toContain('refs/remotes/origin/0');
    expect(pack).toBeUndefined();
  });

  test.each([
    ['an ERR line', pktLines(['ERR not our ref'])],
    ['a reply that ends between two lines', pktLines(['NAK'])],
  ])('fetch takes %s for a success', async (_, reply) => {
    expect(await runFetch({ post: () => reply })).toMatchObject({ error: undefined, pack: undefined });
  });

  test('listServerRefs takes an ERR line for a ref', async () => {
    const http = recordingPlugin(advertisementV2, () => pktLines(['ERR denied']));
    expect(await listFrom(http, 'refs/')).toEqual([{ oid: 'ERR', ref: 'denied' }]);
  });

  test('listServerRefs takes a reply that is cut short for a short list', async () => {
    const http = recordingPlugin(advertisementV2, async (request) => (await uploadPack(request, V2)).subarray(0, -10));
    expect(await listFrom(http, 'refs/heads/')).toEqual([{ ref: 'refs/heads/main', oid: second }]);
  });

  test('the library needs a global Buffer', async () => {
    const http = { request: async () => ({ statusCode: 200, headers: {}, body: [Uint8Array.from(advertisementV2)] }) };
    await expect(getRemoteInfo2({ http, url })).resolves.toMatchObject({ protocolVersion: 2 });
    onTestFinished(vi.unstubAllGlobals);
    vi.stubGlobal('Buffer', undefined);
    await expect(getRemoteInfo2({ http, url })).rejects.toThrow();
  });
});
