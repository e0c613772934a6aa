/** Stores a text as separately compressed frames, so that an excerpt of a large file needs only a few of them. */
import { joinBytes } from '../collections';
import { ByteReader, ByteWriter, packText, unpackText } from './bytes';

const FRAME_CHARACTERS = 16_384;
/** The frame table of the largest file fits in this many bytes. */
export const FRAME_TABLE_BYTES = 1024;

/** `start` and `end` are offsets in the text, `from` and `to` in the record. */
export interface Frame {
  start: number;
  end: number;
  from: number;
  to: number;
}

/** The record is the number of frames, then each frame's length in characters and bytes, then the frames. */
export function packFrames(text: string): Uint8Array {
  const pieces: string[] = [];
  for (let start = 0; start < text.length; start += pieces[pieces.length - 1].length) {
    // An imported text can exceed the file size limit, so the last frame that the table fits takes the rest.
    const end = pieces.length === FRAME_TABLE_BYTES / 8 ? text.length : start + FRAME_CHARACTERS;
    pieces.push(text.slice(start, (text.codePointAt(end - 1) ?? 0) > 0xffff ? end + 1 : end));
  }
  const [frames, table] = [pieces.map(packText), new ByteWriter()];
  table.varint(frames.length);
  for (const [i, frame] of frames.entries()) {
    table.varint(pieces[i].length);
    table.varint(frame.length);
  }
  return joinBytes([table.bytes, ...frames]);
}

export function framesIn(recordStart: Uint8Array): Frame[] {
  const reader = new ByteReader(recordStart);
  const sizes = Array.from({ length: reader.varint() }, () => [reader.varint(), reader.varint()]);
  let [end, to] = [0, reader.at];
  return sizes.map(([characters, bytes]) => {
    [end, to] = [end + characters, to + bytes];
    return { start: end - characters, end, from: to - bytes, to };
  });
}

/** `bytes` start at the first of the frames. */
export function textOfFrames(frames: readonly Frame[], bytes: Uint8Array): string {
  return frames.map(({ from, to }) => unpackText(bytes.subarray(from - frames[0].from, to - frames[0].from))).join('');
}

export function unpackFrames(record: Uint8Array): string {
  const frames = framesIn(record);
  return textOfFrames(frames, record.subarray(frames[0]?.from));
}
