import { TidemarkError } from '../../core/errors';

export const FLUSH = '0000';
export const DELIMITER = '0001';

/** For ASCII text. */
export function pktLine(text: string): string {
  return `${(text.length + 5).toString(16).padStart(4, '0')}${text}\n`;
}

const SIDE_BAND = { pack: 1, error: 3 };
const decoder = new TextDecoder();

/** Takes the pack out of an upload-pack reply, of either protocol version. It works in place, as a reply can be large. */
export function packFromReply(reply: Uint8Array<ArrayBuffer>, host: string): Uint8Array<ArrayBuffer> {
  let packLength = 0;
  for (let at = 0; at < reply.length; ) {
    const length = Number(`0x${decoder.decode(reply.subarray(at, at + 4))}`);
    if (Number.isNaN(length) || at + length > reply.length) {
      throw new TidemarkError('unreachable', `The download from ${host} was cut short or garbled. Try again.`);
    }
    const data = reply.subarray(at + 4, at + length);
    at += Math.max(4, length);
    if (data[0] === SIDE_BAND.pack) {
      reply.set(data.subarray(1), packLength);
      packLength += data.length - 1;
    } else if (data[0] === SIDE_BAND.error || decoder.decode(data.subarray(0, 4)) === 'ERR ') {
      const said = decoder.decode(data.subarray(data[0] === SIDE_BAND.error ? 1 : 4)).trim();
      throw new TidemarkError(
        /not our ref/.test(said) ? 'ref-not-found' : 'host-error',
        `${host} refused the download: ${said}`,
      );
    }
  }
  if (packLength === 0 || decoder.decode(reply.subarray(-4)) !== FLUSH) {
    throw new TidemarkError('unreachable', `${host} did not send the whole download. Try again.`);
  }
  return reply.subarray(0, packLength);
}
