import { expect, test } from 'vitest';
import { TidemarkError } from '../core/errors';
import { fromWire, toWire } from './wire-error';

const sent = (error) => fromWire(structuredClone(toWire(error)));

test('an error crosses threads with its code, its stack and its causes', () => {
  const root = new RangeError('Offset is outside the bounds');
  const error = new TidemarkError('bad-pack', 'The download is damaged.', {
    cause: new Error('no base', { cause: root }),
  });
  const { code, stack, cause } = sent(error);
  expect([code, stack, cause.message, cause.cause.stack]).toEqual(['bad-pack', error.stack, 'no base', root.stack]);
  expect(sent(root)).toMatchObject({ code: 'internal', cause: { name: 'RangeError', stack: root.stack } });
});
