/** The built site with a public relay, on loopback. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { COMMAND } from './command';
import { listen } from './servers';

/** Resolves once `program` answers on the port that it is given. `output` is all that it has printed. */
export async function startRelay(spawnOn) {
  const { port, origin, server } = await listen();
  await once(server.close(), 'close');
  const program = spawnOn(port);
  const printed = [];
  for (const stream of [program.stdout, program.stderr]) stream.on('data', (part) => printed.push(part));
  const [close, output] = [() => program.kill(), () => printed.join('')];
  process.on('exit', close);
  program.on('exit', () => process.off('exit', close));
  while (!(await fetch(`${origin}/git-relay/`).catch(() => false))) {
    if (program.exitCode !== null) throw new Error(output());
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  return { origin, url: `${origin}/`, close, output };
}

/** As the Dockerfile runs it. */
export const publicSite = (env) =>
  startRelay((port) => spawn(process.execPath, [COMMAND, 'serve', '--public', '--port', port], { env }));
