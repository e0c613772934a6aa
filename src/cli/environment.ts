/** What the environment decides. The names for providers are those that other MCP code search servers use. */
import { TidemarkError } from '../core/errors';
import { baseUrl, isRemote, type ModelChoice, PROVIDERS, type RemoteModel } from '../core/models/choice';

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
    name: (provider === 'ollama' && env.OLLAMA_MODEL) || env.EMBEDDING_MODEL || PROVIDERS[provider].example,
    url: own('BASE_URL') ?? urlOfHost(own('HOST'), provider === 'ollama' ? '11434' : ''),
    key: own('API_KEY'),
    batchSize: Number(env.EMBEDDING_BATCH_SIZE) || undefined,
  };
}

/** The variables that give that model. Null unsets one, so that nothing inherited can choose another. */
export function environmentOf(model: ModelChoice): Record<string, string | null> {
  if (!isRemote(model)) return { EMBEDDING_PROVIDER: null };
  const prefix = model.provider.toUpperCase();
  return {
    EMBEDDING_PROVIDER: model.provider,
    EMBEDDING_MODEL: model.name,
    OLLAMA_MODEL: null,
    [`${prefix}_BASE_URL`]: baseUrl(model),
    [`${prefix}_API_KEY`]: model.key ?? null,
    [`${prefix}AI_API_KEY`]: null,
  };
}

/** As Ollama reads OLLAMA_HOST: without a scheme the port is its own, and without a name the host is this machine. */
function urlOfHost(typed: string | undefined, ownPort: string): string | undefined {
  if (!typed || /^https?:/.test(typed)) return typed;
  const [, name, port = ownPort, path] = /^(\[.*\]|[^:/]*)(?::(\d+))?(\/.*|)$/.exec(typed.trim()) ?? [
    '',
    `[${typed}]`,
    undefined,
    '',
  ];
  return `http://${name || '127.0.0.1'}${port && `:${port}`}${path}`;
}
