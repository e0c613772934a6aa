import { expect, test } from 'vitest';
import { readContent } from './content';

const reasonFor = (text) => readContent(Buffer.from(text), 'other').skip?.kind;

test.each([
  ['a 2 MB bundle', 'a=1;'.repeat(2 ** 19), 'too-large'],
  ['a small bundle', 'function(a){return a+1};'.repeat(2000), 'minified'],
  ['bytes with a NUL', 'PK\0\0', 'binary'],
  [
    'a PNG that starts with its diagram’s source',
    Buffer.concat([
      Buffer.from('89504e470d0a1a0a0000000d49484452000002a5000001f30806000000', 'hex'),
      Buffer.from(`tEXtmxfile\0${'%3Cdiagram%20id%3D%22a%22%3E\n'.repeat(400)}`),
    ]),
    'binary',
  ],
  ['code with one NUL in a string', 'const separator = "\0";\n', undefined],
  ['a video stream with the extension of TypeScript', Buffer.from('47401110004200ffffff'.repeat(90), 'hex'), 'binary'],
  ['UTF-16 without its mark', Buffer.from('const a = 1;', 'utf16le'), 'binary'],
  ['an LFS pointer', 'version https://git-lfs.github.com/spec/v1\noid sha256:0\n', 'lfs-pointer'],
  ['code with one long line', `const a = 1;\nconst data = "${'x'.repeat(5000)}";\n`, undefined],
  ['prose with a paragraph a line', `${'It is a long story. '.repeat(300)}\n`.repeat(4), undefined],
  ['an empty file', '', undefined],
])('%s', (_, text, kind) => expect(reasonFor(text)).toBe(kind));
