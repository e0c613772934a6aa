// zlib's own interface inside pako, which its published types leave out. The version is isomorphic-git's.
declare module 'pako/lib/zlib/zstream.js' {
  export default class ZStream {
    input: Uint8Array;
    next_in: number;
    output: Uint8Array;
    avail_out: number;
  }
}

declare module 'pako/lib/zlib/inflate.js' {
  import type ZStream from 'pako/lib/zlib/zstream.js';

  export function inflateInit(stream: ZStream): number;
  export function inflateReset(stream: ZStream): number;
  export function inflate(stream: ZStream, flush: number): number;
}

declare module 'pako/lib/zlib/constants.js' {
  const constants: { Z_FINISH: number; Z_STREAM_END: number };
  export default constants;
}

declare module 'pako' {
  const pako: { inflate(bytes: Uint8Array): Uint8Array };
  export default pako;
}
