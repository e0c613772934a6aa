import { defineConfig } from '@playwright/test';
import { LAUNCH } from './e2e/support/browsers';

export default defineConfig({
  testDir: 'e2e',
  projects: [
    // `npm test` has each main journey once. A test without the tag is in the long suite, so none can be in neither.
    { name: 'quick', testMatch: '*.spec.ts', testIgnore: 'real/*', grep: /@quick/ },
    { name: 'long', testMatch: '*.spec.ts', testIgnore: 'real/*', grepInvert: /@quick/ },
    { name: 'real', testMatch: 'real/*.spec.ts', timeout: 300_000, workers: 1 },
  ],
  timeout: 120_000,
  expect: { timeout: 20_000 },
  // Each browser runs several workers of its own, so two keep a small machine busy.
  workers: 2,
  forbidOnly: true,
  reporter: 'list',
  // Caching the whole app takes seconds, so only the tests of it pay for that.
  use: {
    serviceWorkers: 'block',
    launchOptions: LAUNCH,
    viewport: { width: 1400, height: 900 },
    screenshot: 'only-on-failure',
  },
});
