/** An embedding provider on loopback, in each one's own dialect. Its vectors come from the real word table. */
import { wordEmbedder } from './engine';
import { listen } from './servers';

const openAiLike = (path) => ({
  path,
  key: ({ authorization }) => authorization?.replace('Bearer ', ''),
  texts: ({ input }) => input,
  // The docs promise an index on each, and no order.
  reply: (vectors) => ({
    object: 'list',
    data: vectors.map((embedding, index) => ({ object: 'embedding', index, embedding })).reverse(),
  }),
  badKey: [401, { error: { message: 'Incorrect API key provided' } }],
});

const DIALECTS = {
  openai: openAiLike('/embeddings'),
  openrouter: openAiLike('/embeddings'),
  voyage: { ...openAiLike('/embeddings'), badKey: [401, { detail: 'Provided API key is invalid.' }] },
  ollama: { ...openAiLike('/api/embed'), reply: (embeddings) => ({ embeddings }) },
  gemini: {
    path: '/models/test-model:batchEmbedContents',
    key: (headers) => headers['x-goog-api-key'],
    texts: ({ requests }) => requests.map(({ content }) => content.parts[0].text),
    reply: (vectors) => ({ embeddings: vectors.map((values) => ({ values })) }),
    badKey: [
      400,
      { error: { code: 400, message: 'API key not valid. Please pass a valid API key.', status: 'INVALID_ARGUMENT' } },
    ],
  },
};

export async function providerServer(provider, width = 300) {
  const dialect = DIALECTS[provider];
  const embedder = await wordEmbedder();
  const state = { bodies: [], embedded: [], cors: true, refuse: undefined, held: undefined };
  const server = await listen(async (request, response) => {
    if (state.cors)
      response
        .setHeader('access-control-allow-origin', '*')
        .setHeader('access-control-allow-headers', 'authorization, content-type, x-goog-api-key');
    if (request.method !== 'POST') return response.end();
    const body = JSON.parse(Buffer.concat(await request.toArray()).toString());
    const texts = dialect.texts(body);
    state.bodies.push(body);
    await state.held;
    const refusal =
      (request.url !== dialect.path && [404, {}]) ||
      (dialect.key(request.headers) !== 'good-key' && dialect.badKey) ||
      state.refuse?.(texts);
    if (refusal === 'drop' || response.destroyed) return response.destroy();
    const [status, answer, headers] = refusal || [200];
    if (!refusal) state.embedded.push(...texts);
    response
      .writeHead(status, headers)
      .end(
        JSON.stringify(
          answer ?? dialect.reply(texts.map((text) => [...embedder.embed(text).values.subarray(0, width)])),
        ),
      );
  });
  return Object.assign(state, server, { model: { provider, name: 'test-model', url: server.origin, key: 'good-key' } });
}
