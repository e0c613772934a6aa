/** The texts that a chosen model has to embed for an index. Each vector is stored under its text's hash, so none is made twice. */
import { type ChosenModel, chunkKey, embedsCards, fingerprintOf } from '../../core/models/choice';
import { docsWithChunks } from '../../core/segment/segment';
import { cardKey, cardText } from '../../core/vector/card';
import type { Context } from '../context';
import { readSegment } from '../storage/read';
import type { DocText, Shelf } from '../storage/records';

export interface WantedText {
  doc: string;
  characters: number;
  from(stored: DocText): string;
}

const CARD_CHARACTERS = 300;

/** By the key of its vector. */
export async function wantedTexts(
  { store, catalog }: Context,
  shelf: Shelf,
  model: ChosenModel,
): Promise<Map<string, WantedText>> {
  const fingerprint = fingerprintOf(model);
  const files = (await catalog.filesOf(shelf)).filter(({ doc }) => doc.chunkCount > 0);
  const wanted = new Map<string, WantedText>();
  if (embedsCards(model)) {
    for (const { path, doc } of files) {
      wanted.set(cardKey(fingerprint, path, doc), {
        doc: doc.key,
        characters: CARD_CHARACTERS,
        from: ({ summary }) => cardText(path, summary),
      });
    }
    return wanted;
  }
  const live = new Set(files.map(({ doc }) => doc.key));
  for (const id of shelf.segments) {
    const { docs, columns, hashes } = await readSegment(store, id);
    for (const { doc, first, end } of docsWithChunks(docs)) {
      for (let chunk = first; live.has(doc.key) && chunk < end; chunk++) {
        const [from, to] = [columns.start[chunk], columns.end[chunk]];
        wanted.set(chunkKey(fingerprint, hashes[chunk]), {
          doc: doc.key,
          characters: to - from,
          from: ({ text }) => text.slice(from, to),
        });
      }
    }
  }
  return wanted;
}
