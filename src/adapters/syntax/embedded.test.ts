import { expect, test } from 'vitest';
import { parser } from '../../../e2e/support/engine';
import { withoutMacros } from './embedded';

test.each([
  'static int __init fire(void)',
  'void __init __weak fire(void)',
  'struct kiln * __weak fire(struct kiln *kiln)',
  'void __sched\nfire(void)',
  'static __always_inline __alloc_size(1) void *fire(size_t size, gfp_t flags)',
  'static inline __printf(1, 2) __cold\nint fire(const char *format, ...)',
])('a C function is found behind its attributes: %s', async (head) => {
  const { definitions } = await parser.outline('c', `${head}\n{\n\treturn 0;\n}\n`);
  expect(definitions.map(({ name, kind }) => [name, kind])).toEqual([['fire', 'function']]);
});

test.each([
  '__u32 fire(void);',
  'static inline __be32 fire(void);',
  'struct __kiln *fire(void);',
  '\t__fire(1) \n\tx;',
])('a type or a call with such a name stays: %s', (code) => expect(withoutMacros('c', code)).toBe(code));
