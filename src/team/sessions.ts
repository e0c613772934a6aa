/**
 * The browsers that are signed in. A session is an empty file, and signing out deletes it. A sign-out therefore
 * survives a restart and works on a full disk, and losing the folder signs everyone out.
 */
import { createHmac, randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { storageWriteError } from '../adapters/node/sealed-file';

export const SESSION_SECONDS = 30 * 24 * 3600;

/** A cookie's value and a file's name both start with the time at which the session expires. */
const expiryOf = (text: string): number => Number.parseInt(text, 10);

export class Sessions {
  readonly #folder: string;
  readonly #token: string;

  constructor(dataFolder: string, accessToken: string) {
    this.#folder = join(dataFolder, 'sessions-v1');
    this.#token = accessToken;
  }

  /** Returns the value for the browser's cookie. */
  start(): string {
    const session = `${Date.now() + 1000 * SESSION_SECONDS}.${randomBytes(32).toString('hex')}`;
    try {
      mkdirSync(this.#folder, { recursive: true });
      for (const name of readdirSync(this.#folder))
        if (expiryOf(name) <= Date.now()) rmSync(join(this.#folder, name), { force: true });
      writeFileSync(this.#fileOf(session), '');
    } catch (error) {
      throw storageWriteError(this.#folder, error);
    }
    return session;
  }

  has(session: string): boolean {
    return expiryOf(session) > Date.now() && existsSync(this.#fileOf(session));
  }

  end(session: string): void {
    rmSync(this.#fileOf(session), { force: true });
  }

  /** The name is an HMAC, so it does not reveal the cookie, and a new access token ends every session. */
  #fileOf(session: string): string {
    return join(
      this.#folder,
      `${expiryOf(session)}.${createHmac('sha256', this.#token).update(session).digest('hex')}`,
    );
  }
}
