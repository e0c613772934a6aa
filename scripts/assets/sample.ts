/** Bundles Tidemark's own source at two commits, so that a visitor can watch an index fall behind and catch up. */
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { blobIdOf } from '../../src/adapters/git/object-id';
import type { SampleBundle } from '../../src/adapters/sample/sample-source';

const COMMITS_BACK = 3;
const IS_SAMPLED = /^(README\.md|(src|workers|scripts|docs|e2e)\/.*\.(tsx?|css|md))$/;

export async function bundleSample(root: string): Promise<Uint8Array> {
  return gzipSync(JSON.stringify(fromHistory(root) ?? (await fromFiles(root))));
}

function fromHistory(root: string): SampleBundle | undefined {
  const git = (args: string, input?: string): Buffer =>
    execFileSync('git', args.split(' '), { cwd: root, input, stdio: 'pipe', maxBuffer: 2 ** 28 });
  const lines = (args: string): string[] => git(args).toString().split('\n').filter(Boolean);
  try {
    if (realpathSync(lines('rev-parse --show-toplevel')[0]) !== realpathSync(root)) return undefined;
    git('rev-parse --verify HEAD');
  } catch {
    return undefined;
  }

  const recent = lines(`rev-list --first-parent -${COMMITS_BACK + 1} HEAD`);
  const versions = [...new Set([recent[recent.length - 1], recent[0]])].map((commit) => ({
    commit,
    files: Object.fromEntries(
      lines(`ls-tree -r ${commit}`)
        .map((line) => [line.slice(53), line.slice(12, 52)])
        .filter(([path]) => IS_SAMPLED.test(path)),
    ),
  }));
  const commits = lines('log -2000 --format=%H%x00%P%x00%an%x00%ct%x00%s').map((line) => {
    const [id, parents, author, time, subject] = line.split('\0');
    return { id, parents: parents.split(' ').filter(Boolean), author, time: Number(time), subject };
  });

  const ids = [...new Set<string>(versions.flatMap(({ files }) => Object.values(files)))];
  const batch = git('cat-file --batch=%(objectsize)', ids.join('\n'));
  let at = 0;
  const texts = ids.map((id) => {
    const start = batch.indexOf('\n', at) + 1;
    at = start + Number(batch.toString('utf8', at, start)) + 1;
    return [id, batch.toString('utf8', start, at - 1)];
  });
  return { versions, commits, texts: Object.fromEntries(texts) };
}

async function fromFiles(root: string): Promise<SampleBundle> {
  const paths = ['src', 'workers', 'scripts'].flatMap((top) =>
    readdirSync(join(root, top), { recursive: true }).map((path) => `${top}/${path}`.replaceAll('\\', '/')),
  );
  const bundle: SampleBundle = { versions: [{ commit: null, files: {} }], commits: [], texts: {} };
  for (const path of paths.filter((path) => IS_SAMPLED.test(path))) {
    const bytes = readFileSync(join(root, path));
    const id = await blobIdOf(bytes);
    bundle.versions[0].files[path] = id;
    bundle.texts[id] = bytes.toString();
  }
  return bundle;
}
