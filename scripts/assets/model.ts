/** Gets the built-in model from the cache, a local folder or the hub, and checks it against its pinned hashes. */
import { createHash } from 'node:crypto';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { BUILT_IN } from '../../src/adapters/embedders/built-in';
import { download } from '../../src/adapters/http/download';

export const sha256 = (bytes: Uint8Array): string => createHash('sha256').update(bytes).digest('hex');

/** Returns the model's files by asset name. A failure stops the build, since search by meaning needs them. */
export async function modelAssets(cacheFolder: string): Promise<Map<string, Uint8Array>> {
  if (process.env.TIDEMARK_WITHOUT_MODEL === '1') {
    console.warn('TIDEMARK_WITHOUT_MODEL is set, so this build searches by keywords only.');
    return new Map();
  }
  const files = await modelFiles(cacheFolder).catch((error: Error) => {
    throw new Error(`Tidemark could not get its built-in model. ${error.message}
Try again with network access, or set one of these variables:
  HF_ENDPOINT=URL            to download it from a mirror of the Hugging Face hub
  TIDEMARK_MODEL_DIR=FOLDER  to read it from a copy (see docs/hosting.md)
  TIDEMARK_WITHOUT_MODEL=1   to do without it, and search by keywords only`);
  });
  files.set('vocabulary.txt', vocabularyOf(files.get('tokenizer.json') as Uint8Array));
  return new Map([...files].map(([name, bytes]) => [`model/${name}`, bytes]));
}

async function modelFiles(cacheFolder: string): Promise<Map<string, Uint8Array>> {
  const files = new Map<string, Uint8Array>();
  for (const [name, hash] of Object.entries(BUILT_IN.sha256)) {
    const cachePath = join(cacheFolder, BUILT_IN.revision, name);
    let bytes: Uint8Array | undefined = await readFile(cachePath).catch(() => undefined);
    if (!bytes || sha256(bytes) !== hash) {
      bytes = await obtain(name);
      if (sha256(bytes) !== hash)
        throw new Error(`${name} is not the file of revision ${BUILT_IN.revision}: its hash differs.`);
      await mkdir(dirname(cachePath), { recursive: true });
      await writeFile(cachePath, bytes);
    }
    files.set(name, bytes);
  }
  return files;
}

async function obtain(name: string): Promise<Uint8Array> {
  const { TIDEMARK_MODEL_DIR, HF_ENDPOINT } = process.env;
  if (TIDEMARK_MODEL_DIR) return readFile(join(TIDEMARK_MODEL_DIR, name));
  const url = `${(HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '')}/${BUILT_IN.id}/resolve/${BUILT_IN.revision}/${name}`;
  console.error(`Downloading ${url}`);
  const { response, read } = await download(url, { host: new URL(url).host, idleTimeoutMs: 120_000 });
  if (!response.ok) throw new Error(`${url} answered ${response.status}.`);
  return read();
}

/** Lists the tokens one to a line, in the order of their ids. */
function vocabularyOf(tokenizer: Uint8Array): Uint8Array {
  const ids: Record<string, number> = JSON.parse(new TextDecoder().decode(tokenizer)).model.vocab;
  return Buffer.from(
    Object.keys(ids)
      .sort((a, b) => ids[a] - ids[b])
      .join('\n'),
  );
}
