import { type Failure, TidemarkError, toFailure } from '../../core/errors';
import type { Secret } from '../api';
import { type Needs, quietJob } from '../context';
import type { RepoRecord } from '../storage/records';

/** Sets a token, unless it would replace another and does not work. In that case it returns the failure. */
export async function trySetToken(
  { sources, secrets }: Needs<'sources' | 'secrets'>,
  repo: RepoRecord,
  given: string | null,
  keep: boolean,
): Promise<Failure | undefined> {
  const present = await secrets.get(repo.sourceId);
  const token = given?.trim() ?? present;
  if (token === undefined) throw new TidemarkError('bad-argument', `No token is in use for ${repo.name}. Enter one.`);
  if (token && present && token !== present) {
    const failure = await sources
      .open(repo, token)
      .head(quietJob().signal)
      .then(() => undefined, toFailure);
    // A host that reports a missing ref has accepted the token.
    if (failure && failure.code !== 'ref-not-found')
      return { ...failure, message: `${failure.message} The earlier token is kept.` };
  }
  await secrets.set(repo.sourceId, token, keep);
  return undefined;
}

/** Lists the stored secrets, without their values. */
export async function listSecrets({ secrets, repos }: Needs<'secrets' | 'repos'>): Promise<Secret[]> {
  const all = await repos.all();
  return (await secrets.keptNames()).map((id) => {
    const source = all.find(({ sourceId }) => sourceId === id)?.source;
    return source?.kind === 'remote'
      ? { id, kind: 'token', for: source.url }
      : { id, kind: 'key', for: id.replace(/^key /, '') };
  });
}
