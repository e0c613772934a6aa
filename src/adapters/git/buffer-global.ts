// isomorphic-git expects Node's global.
import { Buffer } from 'buffer';

globalThis.Buffer ??= Buffer;
