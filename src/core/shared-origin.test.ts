import { expect, test } from 'vitest';
import { isOriginShared } from './shared-origin';

test.each([
  ['https://ada.github.io/tidemark/', '', true],
  ['https://ada.github.io/', '', true],
  ['https://ada.gitlab.io/', '', true],
  ['https://example.com/tools/tidemark/', '', true],
  ['https://example.com/', 'shared', true],
  ['https://example.com/', '', false],
  ['https://notgithub.io/', '', false],
  ['http://localhost:7420/', '', false],
  ['chrome-extension://abcdefgh/', '', false],
  ['https://example.com/tools/tidemark/', 'own', false],
])('whether the origin of %s with the setting %j is shared: %s', (site, setting, isShared) => {
  expect(isOriginShared(new URL(site), setting)).toBe(isShared);
});
