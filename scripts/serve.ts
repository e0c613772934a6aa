import type { AddressInfo } from 'node:net';
import { fileURLToPath } from 'node:url';
import { parsePort, serveApp } from '../src/cli/serve';

try {
  const server = await serveApp(fileURLToPath(new URL('../dist', import.meta.url)), parsePort(process.env.PORT));
  console.log(`\nTidemark is running at http://localhost:${(server.address() as AddressInfo).port}/\n`);
} catch (error) {
  console.error((error as Error).message);
  process.exit(1);
}
