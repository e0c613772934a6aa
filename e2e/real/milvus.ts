/** Milvus Lite, and the SDK as install.sh leaves it. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { MilvusIndex } from '../../src/adapters/milvus/milvus-index';
import { loadSdk } from '../../src/adapters/milvus/sdk';
import { tempFolder } from '../support/git';
import { freePort } from '../support/servers';
import { TOOLS } from './programs';

const SDK_FOLDER = join(TOOLS, 'milvus-sdk/node_modules');
const sdk = loadSdk(join(SDK_FOLDER, 'any.js'));

export async function startMilvus() {
  const [data, port] = [tempFolder('milvus'), await freePort()];
  const address = `127.0.0.1:${port}`;
  const isListening = () =>
    new Promise((resolve) => {
      const socket = connect(port, '127.0.0.1', () => resolve(Boolean(socket.destroy()))).on('error', () =>
        resolve(false),
      );
    });
  const milvus = {
    data,
    env: { MILVUS_ADDRESS: address, NODE_PATH: SDK_FOLDER },
    process: undefined,
    async start() {
      const args = ['server', '--host', '127.0.0.1', '--port', String(port), '--data-dir', data];
      milvus.process = spawn(join(TOOLS, 'milvus/bin/milvus-lite'), args, { stdio: 'ignore' });
      await expect.poll(isListening, { timeout: 90_000, message: 'Milvus Lite listens' }).toBe(true);
    },
    async kill() {
      if (milvus.process.kill('SIGKILL')) await once(milvus.process, 'exit');
    },
    /** With a client of the SDK's own, so that no record of the server's is taken on trust. */
    async ask(use) {
      const client = new sdk.MilvusClient({
        address,
        logLevel: 'error',
        telemetry: { enabled: false },
        channelOptions: { 'grpc.keepalive_time_ms': 600_000 },
      });
      return use(client).finally(() => client.closeConnection());
    },
    rowIds: (collection_name) =>
      milvus.ask(async (client) => {
        const { data } = await client.query({
          collection_name,
          filter: 'doc >= 0',
          output_fields: ['id'],
          consistency_level: 'Strong',
        });
        return data.map(({ id }) => id).sort();
      }),
    /** The port of an engine in this process. */
    async index(folder = tempFolder('ledger')) {
      const index = new MilvusIndex(sdk, { address }, folder);
      await index.check();
      return index;
    },
  };
  // First, since its folder cannot be removed while it writes there.
  process.prependListener('exit', () => milvus.process.kill('SIGKILL'));
  await milvus.start();
  return milvus;
}
