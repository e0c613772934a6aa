/** The production build in a real Chromium profile, on a host with no special headers. */

import { execFileSync } from 'node:child_process';
import { resolve } from 'node:path';
import { chromium } from '@playwright/test';
import sirv from 'sirv';
import { LAUNCH } from '../support/browsers';
import { runGit, tempFolder } from '../support/git';
import { megabytesOf } from '../support/proc';
import { gitHost, listen } from '../support/servers';

export async function openSession() {
  const [site, host] = await Promise.all([listen(sirv('dist', { etag: true })), gitHost()]);
  const profile = tempFolder('profile');
  const session = { host, origin: site.origin };
  let browser;
  const launch = async () => {
    const context = await chromium.launchPersistentContext(profile, {
      ...LAUNCH,
      viewport: { width: 1440, height: 900 },
    });
    const [page] = context.pages();
    page.on('pageerror', (error) => console.error(error));
    // tsx wraps named functions in a helper that the page lacks.
    await context.addInitScript('globalThis.__name = (value) => value');
    browser = await context.browser().newBrowserCDPSession();
    Object.assign(session, { context, page });
  };
  await launch();
  await session.page.goto(site.origin);
  await session.page.evaluate(() => window.tidemark.offlineReady());
  // Otherwise the kernel writes the cached app to disk during the first measurement.
  execFileSync('sync');
  // Chromium loads pages of its own for some seconds after it starts.
  await session.page.waitForTimeout(2000);
  const processes = async () => (await browser.send('SystemInfo.getProcessInfo')).processInfo;
  const renderers = async () => (await processes()).filter(({ type }) => type === 'renderer');
  /** Of the largest renderer, workers included, as Linux reports it. */
  const rendererMb = async (field = 'VmRSS') =>
    Math.round(Math.max(...(await renderers()).map(({ id }) => megabytesOf(id, field))));
  // Chromium resets Linux's own peak from time to time.
  let peak = 0;
  const peakMb = async () => (peak = Math.max(await rendererMb('VmHWM'), peak));
  const sampler = setInterval(() => peakMb().catch(() => {}), 1000);
  return Object.assign(session, {
    /** A new browser process on the same profile. */
    async restart() {
      await session.context.close();
      await launch();
      await session.page.waitForTimeout(1500);
      await session.page.goto(site.origin, { waitUntil: 'domcontentloaded' });
    },
    /** In ms, measured in the page, so that carrying the answer out of it does not count. */
    timed: (call, ...args) =>
      session.page.evaluate(
        async ([call, args]) => {
          const began = performance.now();
          await window.tidemark[call](...args);
          return performance.now() - began;
        },
        [call, args],
      ),
    processes,
    rendererMb,
    peakMb,
    /** Resolves when the app has done next to nothing for a second and a half. */
    async quiet() {
      const cpuSeconds = async () => (await renderers()).reduce((total, { cpuTime }) => total + cpuTime, 0);
      for (let before = -1; (await cpuSeconds()) - before > 0.15; await session.page.waitForTimeout(1500))
        before = await cpuSeconds();
    },
    async close() {
      clearInterval(sampler);
      await session.context.close();
      site.close();
      host.close();
    },
  });
}

/** A bare copy that shares the objects, so that the benchmark can move its branch. */
export function movableCopy(gitDir) {
  const dir = tempFolder('copy.git');
  const tip = runGit(resolve(gitDir), ['rev-parse', 'HEAD']);
  runGit(dir, ['clone', '-q', '--bare', '--shared', '--single-branch', '--no-tags', resolve(gitDir), '.']);
  runGit(dir, ['config', 'uploadpack.allowFilter', 'true']);
  runGit(dir, ['symbolic-ref', 'HEAD', 'refs/heads/bench']);
  const moveTo = (commit, branch = 'bench') => runGit(dir, ['update-ref', `refs/heads/${branch}`, commit]);
  moveTo(tip);
  return { dir, tip, moveTo, git: (...args) => runGit(dir, args) };
}

export function report(label, value, unit = '') {
  const shown =
    typeof value === 'number'
      ? value.toLocaleString('en', { maximumSignificantDigits: Number.isInteger(value) ? 21 : 3 })
      : value;
  console.log(`${label.padEnd(58)} ${shown} ${unit}`);
}

export async function seconds(work) {
  const began = performance.now();
  await work();
  return (performance.now() - began) / 1000;
}

export const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
