import { defineConfig } from '@playwright/test';
import { LAUNCH } from './e2e/support/browsers';

export default defineConfig({
  testDir: 'e2e',
  projects: [
    { name: 'app', testMatch: '*.spec.ts', testIgnore: 'real/*' },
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
