/** What isomorphic-git's own indexing and reading cost against ours, and what a host's partial clone saves. */
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { indexPack, readBlob } from 'isomorphic-git';
import { LocalObjects } from '../../src/adapters/git/local-objects';
import { paged } from '../../src/adapters/git/pack-slices';
import { Packs } from '../../src/adapters/git/packs';
import { drive } from '../support/fixtures';
import { TestRepo, tempFolder } from '../support/git';
import { readersOnThisThread, unwatchedFolders } from '../support/ports';
import { WEB_APP } from '../support/samples';
import { report, seconds } from './session';

const WAYS = {
  'index, isomorphic-git': (dir) => indexPack({ fs, dir, gitdir: dir, filepath: 'objects/pack/p.pack' }),
  async 'index, ours'(dir) {
    const file = await unwatchedFolders.open(dir).open('objects/pack/p.pack');
    const pack = { bytes: file.size, read: paged(file) };
    return new Packs().add(pack, { readers: readersOnThisThread(unwatchedFolders) });
  },
  'read one file, isomorphic-git': (gitdir, oid) => readBlob({ fs, gitdir, oid }),
  'read one file, ours': (dir, id) => new LocalObjects(unwatchedFolders.open(dir), 'objects').blob(id),
};

/** Each way runs in a process of its own, so that the peak memory is its own. */
export function benchPacks(source) {
  const blob = source.git('rev-parse', `${source.tip}:README.md`);
  for (const [name, revisions] of [
    ['one commit', '-1'],
    ['the whole history', '--topo-order'],
  ]) {
    const dir = tempFolder();
    fs.mkdirSync(join(dir, 'objects/pack'), { recursive: true });
    const input = source.git('rev-list', '--objects', revisions, source.tip);
    const pack = execFileSync('git', ['pack-objects', '-q', '--delta-base-offset', '--stdout'], {
      cwd: source.dir,
      input: `${input}\n`,
      maxBuffer: 2 ** 30,
    });
    fs.writeFileSync(join(dir, 'objects/pack/p.pack'), pack);
    report(`a pack of ${name}`, pack.length / 2 ** 20, 'MB');
    for (const way of Object.keys(WAYS))
      report(
        `  ${way}`,
        String(execFileSync(process.execPath, [...process.execArgv, fileURLToPath(import.meta.url), way, dir, blob])),
      );
  }
}

export async function benchBinaries({ page, host, peakMb }) {
  const app = drive(page);
  await app.setPreferences({ cardsPaused: true });
  const films = Array.from({ length: 30 }, (_, n) => [`film${n}.bin`, randomBytes(10 * 2 ** 20)]);
  const source = new TestRepo({ ...WEB_APP, ...Object.fromEntries(films) });
  source.git('-c', 'pack.window=0', 'gc', '-q');
  for (const filters of [true, false]) {
    source.git('config', 'uploadpack.allowFilter', String(filters));
    host.bytesSent = 0;
    let repo;
    report(
      `300 MB of binaries, ${filters ? 'with' : 'without'} partial clone`,
      await seconds(async () => (repo = await app.index(host.serve(source)))),
      's',
    );
    report(
      '  downloaded / stored / peak memory',
      `${[host.bytesSent, await app.storedBytes(repo.id)].map((bytes) => (bytes / 2 ** 20).toFixed(3)).join(' / ')} / ${await peakMb()}`,
      'MB',
    );
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [way, ...args] = process.argv.slice(2);
  const before = process.resourceUsage().maxRSS;
  const start = process.cpuUsage();
  await WAYS[way](...args);
  const { user, system } = process.cpuUsage(start);
  const took = (user + system) / 1e6;
  process.stdout.write(`${took.toFixed(2)} s, +${Math.round((process.resourceUsage().maxRSS - before) / 1024)} MB`);
}
