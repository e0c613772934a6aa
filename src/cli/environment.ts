/** What the environment decides. The names for providers are those that other MCP code search servers use. */
import { homedir } from 'node:os';
import { join } from 'node:path';
import { TidemarkError } from '../core/errors';
import { type ModelChoice, PROVIDERS, type RemoteModel } from '../core/models/choice';

const CACHE_VERSION = 'v1';

export function cacheFolder(): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'tidemark', CACHE_VERSION);
}

/** A key alone never sends code anywhere: the provider has to be named. */
export function modelFromEnvironment({ env } = process): ModelChoice {
  const provider = env.EMBEDDING_PROVIDER?.toLowerCase().replace('voyageai', 'voyage') as
    | RemoteModel['provider']
    | undefined;
  if (!provider) return { provider: 'built-in' };
  if (!Object.hasOwn(PROVIDERS, provider)) {
    throw new TidemarkError(
      'bad-argument',
      `EMBEDDING_PROVIDER is “${env.EMBEDDING_PROVIDER}”. It can be ${Object.keys(PROVIDERS).join(', ')}, or unset.`,
    );
  }
  const own = (suffix: string): string | undefined =>
    env[`${provider.toUpperCase()}_${suffix}`] || env[`${provider.toUpperCase()}AI_${suffix}`] || undefined;
  return {
    provider,
    name: env.EMBEDDING_MODEL || PROVIDERS[provider].example,
    url: own('BASE_URL') ?? own('HOST')?.replace(/^(?!https?:)/, 'http://'),
    key: own('API_KEY'),
    batchSize: Number(env.EMBEDDING_BATCH_SIZE) || undefined,
  };
}
