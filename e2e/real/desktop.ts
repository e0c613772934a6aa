/** Chromium with its own window, on a screen of its own, since a page cannot reach the toolbar, the menus or the prompts. */
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chromium, expect } from '@playwright/test';
import { LAUNCH } from '../support/browsers';
import { tempFolder } from '../support/git';

const [WIDTH, HEIGHT] = [1400, 900];

export async function startScreen() {
  const server = spawn('Xvfb', ['-displayfd', '1', '-nolisten', 'tcp', '-screen', '0', `${WIDTH}x${HEIGHT}x24`], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const [number] = await once(server.stdout, 'data');
  process.on('exit', () => server.kill());
  return { env: { ...process.env, DISPLAY: `:${Number(number)}` }, stop: () => server.kill() };
}

export async function startDesktop(extension, profile = tempFolder()) {
  // Playwright does not take a side panel for a page otherwise.
  process.env.PW_CHROMIUM_ATTACH_TO_OTHER = '1';
  const screen = await startScreen();
  const context = await chromium.launchPersistentContext(profile, {
    ...LAUNCH,
    env: screen.env,
    headless: false,
    viewport: null,
    serviceWorkers: 'allow',
    ignoreDefaultArgs: ['--disable-extensions'],
    args: [
      ...LAUNCH.args,
      `--load-extension=${extension}`,
      '--window-position=0,0',
      `--window-size=${WIDTH},${HEIGHT}`,
    ],
  });
  const worker = context.serviceWorkers()[0] ?? (await context.waitForEvent('serviceworker'));
  const input = (...args) => execFileSync('xdotool', args.map(String), { env: screen.env, encoding: 'utf8' });
  const findPanel = () => context.pages().find((page) => page.url().includes('/panel.html'));
  return {
    context,
    worker,
    profile,
    screen,
    input,
    tab: context.pages()[0],
    async panel() {
      await expect.poll(findPanel, { message: 'the side panel opens', timeout: 20_000 }).toBeDefined();
      return findPanel();
    },
    async stop() {
      await context.close();
      screen.stop();
    },
  };
}
