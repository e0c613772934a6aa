import { joinBytes } from '../../core/collections';
import { throwBadPack } from './bad-pack';
import { runningSha1 } from './native';
import { CHECKSUM_BYTES } from './pack-format';

/** Checks a pack against the SHA-1 at its end, piece by piece as it arrives. */
export class PackChecksum {
  readonly #hash = runningSha1();
  /** The last bytes so far. They are not hashed yet, since they may be the checksum itself. */
  #tail = new Uint8Array();

  add(piece: Uint8Array): void {
    const last = joinBytes([this.#tail, piece.subarray(-CHECKSUM_BYTES)]);
    this.#hash.update(last.subarray(0, Math.min(this.#tail.length, Math.max(0, last.length - CHECKSUM_BYTES))));
    this.#hash.update(piece.subarray(0, -CHECKSUM_BYTES));
    this.#tail = last.subarray(-CHECKSUM_BYTES);
  }

  async verify(): Promise<void> {
    if ((await this.#hash.digest()).join() !== this.#tail.join())
      throwBadPack(new Error('its checksum does not match'));
  }
}
