import { expect, test } from 'vitest';
import { readContent } from './content';

const reasonFor = (text) => readContent(Buffer.from(text)).skip?.kind;

test.each([
  ['a 2 MB bundle', 'a=1;'.repeat(2 ** 19), 'too-large'],
  ['a small bundle', 'function(a){return a+1};'.repeat(2000), 'minified'],
  ['bytes with a NUL', 'PK\0\0', 'binary'],
  ['an LFS pointer', 'version https://git-lfs.github.com/spec/v1\noid sha256:0\n', 'lfs-pointer'],
  ['code with one long line', `const a = 1;\nconst data = "${'x'.repeat(5000)}";\n`, undefined],
  ['prose with a paragraph a line', `${'It is a long story. '.repeat(300)}\n`.repeat(4), undefined],
  ['an empty file', '', undefined],
])('%s', (_, text, kind) => expect(reasonFor(text)).toBe(kind));
