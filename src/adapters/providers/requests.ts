/** The request and response formats of each embedding provider. */
import { baseUrl, type RemoteModel } from '../../core/models/choice';
import type { TextRole } from '../../engine/ports';

interface Dialect {
  /** Chunks have at most 1,500 characters, so this size also stays within the provider's token limit per request. */
  batchSize: number;
  request(model: RemoteModel, texts: string[], role: TextRole): { path: string; body: object };
  keyHeader?: string;
  vectors(reply: Reply): number[][] | undefined;
}

/** This combines the fields of OpenAI's errors with the `details` of Google's. */
export interface ErrorBody {
  message?: string;
  code?: string | number | null;
  type?: string;
  details?: { reason?: string; retryDelay?: string; violations?: { quotaId?: string }[] }[];
}

export interface Reply {
  data?: { index: number; embedding: number[] }[];
  embeddings?: (number[] | { values: number[] })[];
  error?: string | ErrorBody | null;
  detail?: string;
}

const byIndex: Dialect['vectors'] = ({ data }) =>
  data?.toSorted((a, b) => a.index - b.index).map(({ embedding }) => embedding);
const inOrder: Dialect['vectors'] = ({ embeddings }) =>
  embeddings?.map((entry) => (Array.isArray(entry) ? entry : entry.values));

const OPENAI: Dialect = {
  batchSize: 128,
  request: ({ name, dimensions }, input) => ({
    path: '/embeddings',
    body: { model: name, input, dimensions, encoding_format: 'float' },
  }),
  vectors: byIndex,
};

export const DIALECTS: Record<RemoteModel['provider'], Dialect> = {
  openai: OPENAI,
  openrouter: { ...OPENAI, batchSize: 64 },
  voyage: {
    batchSize: 64,
    request: ({ name, dimensions }, input, role) => ({
      path: '/embeddings',
      body: { model: name, input, input_type: role, output_dimension: dimensions, truncation: false },
    }),
    vectors: byIndex,
  },
  ollama: {
    batchSize: 16,
    // By default, Ollama silently truncates a text that is too long.
    request: ({ name, dimensions }, input) => ({
      path: '/api/embed',
      body: { model: name, input, dimensions, truncate: false },
    }),
    vectors: inOrder,
  },
  gemini: {
    batchSize: 100,
    keyHeader: 'x-goog-api-key',
    request({ name, dimensions }, texts, role) {
      const model = `models/${name.replace(/^models\//, '')}`;
      const taskType = role === 'query' ? 'RETRIEVAL_QUERY' : 'RETRIEVAL_DOCUMENT';
      const requests = texts.map((text) => ({
        model,
        content: { parts: [{ text }] },
        taskType,
        outputDimensionality: dimensions,
      }));
      return { path: `/${model}:batchEmbedContents`, body: { requests } };
    },
    vectors: inOrder,
  },
};

export function requestFor(
  model: RemoteModel,
  key: string | undefined,
  texts: string[],
  role: TextRole,
): [url: string, init: RequestInit] {
  const { request, keyHeader } = DIALECTS[model.provider];
  const { path, body } = request(model, texts, role);
  const headers = {
    'content-type': 'application/json',
    ...(key && (keyHeader ? { [keyHeader]: key } : { authorization: `Bearer ${key}` })),
  };
  // A redirect would take the code, and some headers, to a host that the user has not chosen.
  return [
    baseUrl(model) + path,
    { method: 'POST', headers, body: JSON.stringify(body), credentials: 'omit', redirect: 'error' },
  ];
}
