import type { HttpClient } from 'isomorphic-git';
import { allBytes } from '../http/download';

type Reply = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** An `http` plugin for isomorphic-git. It answers the GET for refs with `advertisement`, and the POST with `post`. */
export function httpPlugin(advertisement: Uint8Array, post?: (request: string) => Promise<Reply>): HttpClient {
  return {
    async request({ url, method, body = [] }) {
      const reply =
        method === 'POST' && post ? await post(new TextDecoder().decode(await allBytes(body))) : [advertisement];
      const parts = async function* (): AsyncGenerator<Uint8Array> {
        yield* reply;
      };
      return { url, statusCode: 200, statusMessage: 'OK', headers: {}, body: parts() };
    },
  };
}
