import { expect, test } from 'vitest';
import { targetOf } from './link-target';

const PATHS = new Set(['README.md', 'docs/a.md', 'docs/guide/index.md', 'docs/é f.md', 'src/main.go']);

test.each([
  ['#top', { file: 'docs/a.md', heading: 'top' }],
  ['../README.md?plain=1#use', { file: 'README.md', heading: 'use' }],
  ['../', { file: 'README.md' }],
  ['/guide/', { file: 'docs/guide/index.md' }],
  ['./a.html', { file: 'docs/a.md' }],
  ['%C3%A9%20f.md', { file: 'docs/é f.md' }],
  ['/src/main.go#L3-L5', { file: 'src/main.go', lines: [3, 5] }],
  ['../src', { file: 'src/main.go' }],
])('%s', (href, target) => expect(targetOf(href, 'docs/a.md', PATHS)).toMatchObject(target));

test.each(['gone.md', '100%.md'])('%s leads nowhere', (href) =>
  expect(targetOf(href, 'docs/a.md', PATHS)).toBeUndefined(),
);
