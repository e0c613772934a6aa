/** Only a test during which Chromium itself has crashed runs again. Any other failure stands. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test as base } from '@playwright/test';
import { writeFiles } from './git';

const markOf = ({ project, testId }) => join(project.outputDir, 'crashes', testId);

export const allowRetry = (testInfo) => writeFiles('/', { [markOf(testInfo)]: '' });

export const test = base.extend({
  noOtherRetries: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    ({}, use, testInfo) => {
      if (testInfo.retry > 0 && !existsSync(markOf(testInfo))) throw new Error('The first failure stands.');
      return use();
    },
    { auto: true },
  ],
});
