/** Chromium with its own window, on a screen of its own, since a page cannot reach the toolbar, the menus or the prompts. */
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chromium, expect } from '@playwright/test';
import { findProgram, LAUNCH } from '../support/browsers';
import { tempFolder } from '../support/git';

const [WIDTH, HEIGHT] = [1400, 900];

export async function startScreen() {
  const server = spawn(
    findProgram('XVFB_PATH', ['Xvfb']),
    ['-displayfd', '1', '-nolisten', 'tcp', '-screen', '0', `${WIDTH}x${HEIGHT}x24`],
    {
      stdio: ['ignore', 'pipe', 'ignore'],
    },
  );
  const [number] = await once(server.stdout, 'data');
  process.on('exit', () => server.kill());
  return { env: { ...process.env, DISPLAY: `:${Number(number)}` }, stop: () => server.kill() };
}

export async function startDesktop(extension) {
  // Playwright does not take a side panel for a page otherwise.
  process.env.PW_CHROMIUM_ATTACH_TO_OTHER = '1';
  const screen = await startScreen();
  const context = await chromium.launchPersistentContext(tempFolder(), {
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
    screen,
    input,
    tab: context.pages()[0],
    async panel() {
      await expect.poll(findPanel, { message: 'the side panel opens', timeout: 20_000 }).toBeDefined();
      return findPanel();
    },
    async closePanel(close = () => window.close()) {
      const panel = findPanel();
      await Promise.all([panel.waitForEvent('close'), panel.evaluate(`void setTimeout(${close})`)]);
    },
    /** By its shortcut, since the button is not pinned. Without a window manager, keys go to what is under the pointer. */
    pressToolbarButton: () => input('mousemove', 600, 400, 'key', 'alt+shift+s'),
    /** The prompt for a host ignores a click in its first moments. */
    allow: () => input('mousemove', 867, 256, 'click', 1),
    /** The extension's item is the one above Inspect. */
    async chooseFromContextMenu(element) {
      const [x, y] = await element.evaluate((it) => {
        const { left, top, width, height } = it.getBoundingClientRect();
        return [left + width / 2, outerHeight - innerHeight + top + height / 2].map(Math.round);
      });
      input('mousemove', x, y, 'click', 3, 'sleep', 2, 'key', 'End', 'Up', 'Return');
    },
    async stop() {
      await context.close();
      screen.stop();
    },
  };
}
