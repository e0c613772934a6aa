/** A repo with secrets in it, and its index as the release before they were left out stored it. */
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { decode } from '@msgpack/msgpack';
import { runGit, TestRepo } from './git';

/** The start that every OpenSSH key has, and no more. */
export const KEY_LINE = 'b3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQAAAAAAAAABAAAAMwAAAAtzc2gtZW';
const KEY = `-----BEGIN OPENSSH PRIVATE KEY-----\n${KEY_LINE}\n-----END OPENSSH PRIVATE KEY-----\n`;
const CREDENTIALS = ['.npmrc', '.aws/credentials', '.envrc', 'infra/terraform.tfstate', 'home/.docker/config.json'];

export const WITH_SECRETS = {
  ...Object.fromEntries(CREDENTIALS.map((path) => [path, 'token=hunter2\n'])),
  deploy_key: KEY,
  'sign.py': `KEY = """${KEY}"""\n\ndef sign_release():\n    return KEY\n`,
  'credentials/store.go': 'package credentials\n',
  '.env.example': 'token=\n',
};

/** It has the same commit each time. */
export function repoWithSecrets() {
  const [source, date] = [new TestRepo(), '2026-01-01T00:00:00Z'];
  source.write(WITH_SECRETS);
  source.git('add', '-A');
  runGit(source.dir, ['commit', '-qm', 'first'], { env: { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date } });
  return source;
}

/** The fixture has the writes of recipe 3 for `repoWithSecrets`, as a folder and as a remote. `place` is its path or URL now. */
export async function restoreWithSecrets(store, kind, place) {
  const writes = decode(gunzipSync(readFileSync('e2e/fixtures/secrets-recipe-3.msgpack.gz')))[kind];
  await store.write(
    writes.map(({ value, ...write }) => ({
      ...write,
      value: ArrayBuffer.isView(value) ? new Uint8Array(value) : value,
    })),
  );
  const [repo] = await store.all('repos');
  const moved = kind === 'remote' ? { source: { ...repo.source, url: place } } : { path: place };
  await store.write([
    { table: 'repos', key: repo.id, value: { ...repo, ...moved } },
    { table: 'locations', key: repo.sourceId, value: place },
  ]);
}
