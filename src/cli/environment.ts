/** Maps environment variables to a model and back. Their names are those of other MCP code search servers. */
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

/** Returns the variables that select a model. Null unsets a variable, so an inherited value cannot override it. */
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

/** Parses a host as Ollama parses OLLAMA_HOST: without a scheme, it defaults to 127.0.0.1 and `defaultPort`. */
function urlOfHost(typed: string | undefined, defaultPort: string): string | undefined {
  if (!typed || /^https?:/.test(typed)) return typed;
  const [, name, port = defaultPort, path] = /^(\[.*\]|[^:/]*)(?::(\d+))?(\/.*|)$/.exec(typed.trim()) ?? [
    '',
    `[${typed}]`,
    undefined,
    '',
  ];
  return `http://${name || '127.0.0.1'}${port && `:${port}`}${path}`;
}
