/**
 * The process that listens in the cache's `run` folder owns the cache. The OS closes a dead process's socket, so there
 * are no stale locks. Only the user can open the folder, which keeps other users out.
 */
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { basename, dirname, join } from 'node:path';
import { TidemarkError } from '../core/errors';
import type { Channel } from '../service/wire';

const IS_WINDOWS = process.platform === 'win32';
const LONGEST_SOCKET_PATH = 100;
const LENGTH_BYTES = 4;

function cannotUse(cause: unknown): TidemarkError {
  const message = `Cannot use the cache folder (${(cause as Error).message}). Set XDG_CACHE_HOME to a folder of your own that can be written and can hold a socket.`;
  return new TidemarkError('storage-unavailable', message, { cause });
}

export function runFolder(cache: string): string {
  const folder = join(cache, 'run');
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const path of IS_WINDOWS ? [] : [cache, folder]) {
      const { uid, mode } = statSync(path);
      if (uid !== process.geteuid?.()) throw new Error(`${path} belongs to another user`);
      if (mode & 0o077) chmodSync(path, 0o700);
    }
  } catch (error) {
    throw cannotUse(error);
  }
  return folder;
}

/** `use` must bind or connect synchronously, since a path too long for a socket needs a temporary `chdir`. */
function atAddress<T>(path: string, use: (address: string) => T): T {
  if (IS_WINDOWS) return use(`\\\\.\\pipe\\tidemark-${basename(path)}`);
  if (Buffer.byteLength(path) <= LONGEST_SOCKET_PATH) return use(path);
  const before = process.cwd();
  process.chdir(dirname(path));
  try {
    return use(`./${basename(path)}`);
  } finally {
    process.chdir(before);
  }
}

/** Returns undefined if nothing listens at the path. */
async function tryConnect(path: string): Promise<Socket | undefined> {
  const socket = atAddress(path, (address) => connect(address));
  try {
    await once(socket, 'connect');
    return socket;
  } catch (error) {
    if (/^(ECONNREFUSED|ECONNRESET|ENOENT|ENOTSOCK)$/.test((error as NodeJS.ErrnoException).code ?? ''))
      return undefined;
    throw cannotUse(error);
  }
}

export interface OwnerConnection {
  channel: Channel;
  processId: number;
  /** Deletes the owner's socket file, so that even an unresponsive owner loses the cache and stops writing. */
  disown(): void;
}

export async function findOwner(folder: string): Promise<OwnerConnection | undefined> {
  for (const name of readdirSync(folder)) {
    const socket = await tryConnect(join(folder, name));
    const disown = (): void => rmSync(join(folder, name), { force: true });
    if (socket) return { channel: channelOver(socket), processId: Number.parseInt(name, 10), disown };
  }
  return undefined;
}

export interface Claim {
  holds(): boolean;
  release(): void;
}

/** Returns undefined if another process listens. Listening before looking means that two cannot both win. */
export async function claim(folder: string, onClient: (channel: Channel) => void): Promise<Claim | undefined> {
  const path = join(folder, `${process.pid}.${Math.random().toString(36).slice(2, 8)}`);
  const early: Socket[] = [];
  let accept = (socket: Socket): unknown => early.push(socket.on('error', () => {}));
  const server = createServer((socket) => accept(socket));
  await once(
    atAddress(path, (address) => server.listen(address)),
    'listening',
  ).catch((error) => Promise.reject(cannotUse(error)));
  if (IS_WINDOWS) writeFileSync(path, '');
  const release = (): void => {
    rmSync(path, { force: true });
    server.close();
  };
  let hasRival = false;
  for (const other of readdirSync(folder).map((name) => join(folder, name))) {
    if (other === path) continue;
    const socket = await tryConnect(other);
    if (socket) socket.destroy();
    else rmSync(other, { force: true });
    hasRival ||= socket !== undefined;
  }
  // The file is gone if a rival probed it just before this process listened, and deleted it as stale.
  if (hasRival || !existsSync(path)) {
    release();
    for (const socket of early) socket.destroy();
    return undefined;
  }
  chmodSync(path, 0o600);
  accept = (socket) => onClient(channelOver(socket));
  for (const socket of early) if (!socket.destroyed) accept(socket);
  return { holds: () => existsSync(path), release };
}

/** Each message is prefixed with its length. */
function channelOver(socket: Socket): Channel {
  socket.on('error', () => {});
  return {
    send(message) {
      const length = Buffer.alloc(LENGTH_BYTES);
      length.writeUInt32LE(message.length);
      if (socket.writable) socket.write(Buffer.concat([length, message]));
    },
    receive(onMessage, onClose) {
      let parts: Buffer[] = [];
      let [received, needed] = [0, LENGTH_BYTES];
      socket.on('close', onClose).on('data', (part: Buffer) => {
        parts.push(part);
        received += part.length;
        if (received < needed) return;
        let rest = Buffer.concat(parts);
        for (;;) {
          needed = LENGTH_BYTES + (rest.length < LENGTH_BYTES ? 0 : rest.readUInt32LE());
          if (rest.length < needed) break;
          onMessage(rest.subarray(LENGTH_BYTES, needed));
          rest = rest.subarray(needed);
        }
        [parts, received] = [[rest], rest.length];
      });
    },
    close: () => socket.destroySoon(),
  };
}
