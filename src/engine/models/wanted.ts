/** The texts that a chosen model has to embed for an index. Each vector is stored under its text's hash, so none is made twice. */
import { groupBy } from '../../core/collections';
import { type ChosenModel, chunkKey, embedsCards, fingerprintOf } from '../../core/models/choice';
import type { SegmentReader } from '../../core/segment/reader';
import { cardKey, cardText } from '../../core/vector/card';
import type { Needs } from '../context';
import type { LiveIndex } from '../storage/records';

export interface WantedText {
  characters: number;
  read(reader: SegmentReader): Promise<string>;
}

const CARD_CHARACTERS = 300;

/** Returns the texts by the keys of their vectors. */
export async function wantedTexts(
  { reader, catalog }: Needs<'catalog' | 'reader'>,
  index: LiveIndex,
  model: ChosenModel,
): Promise<Map<string, WantedText>> {
  const fingerprint = fingerprintOf(model);
  const files = (await catalog.allFilesOf(index)).filter(({ doc }) => doc.chunkCount > 0);
  const wanted = new Map<string, WantedText>();
  if (embedsCards(model)) {
    for (const { path, doc } of files) {
      wanted.set(cardKey(fingerprint, path, doc), {
        characters: CARD_CHARACTERS,
        read: async (reader) => cardText(path, (await reader.outline(doc)).summary),
      });
    }
    return wanted;
  }
  for (const [segment, inside] of groupBy(files, ({ doc }) => doc.segment)) {
    const [columns, hashes] = await Promise.all([reader.columns(segment), reader.hashes(segment)]);
    for (const { doc } of inside) {
      for (let chunk = doc.firstChunk; chunk < doc.firstChunk + doc.chunkCount; chunk++) {
        const [from, to] = [columns.start[chunk], columns.end[chunk]];
        wanted.set(chunkKey(fingerprint, hashes[chunk]), {
          characters: to - from,
          read: async (reader) => (await reader.text(doc)).slice(from, to),
        });
      }
    }
  }
  return wanted;
}
