import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FLUSH, packetsIn, pktLines } from './pkt-line';

async function packetsOf(reply, lengths) {
  const bytes = Buffer.from(reply);
  let at = 0;
  const parts = [...lengths, bytes.length].map((length) => bytes.subarray(at, (at += length)));
  const packets = [];
  for await (const packet of packetsIn(parts, () => new Error('incomplete'))) packets.push(String(Buffer.from(packet)));
  return packets;
}

test('a reply gives the same packets however it arrives, and is refused if it is cut', () =>
  fc.assert(
    fc.asyncProperty(fc.array(fc.string()), fc.array(fc.nat(12)), fc.nat(), async (texts, lengths, cut) => {
      const reply = pktLines(texts) + FLUSH;
      expect(await packetsOf(reply, lengths)).toEqual([...texts.map((text) => pktLines([text])), FLUSH]);
      await expect(packetsOf(reply.slice(0, cut % reply.length), lengths)).rejects.toThrow('incomplete');
    }),
    { seed: 1 },
  ));
