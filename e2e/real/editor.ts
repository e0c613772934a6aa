/** The packaged extension in code-server, which is VS Code with its window in a browser and its extensions on a server. */
import { execFileSync, spawnSync } from 'node:child_process';
import { delimiter, resolve } from 'node:path';
import { expect } from '@playwright/test';
import { commandLine } from '../support/command';
import { tempFolder, writeFiles } from '../support/git';
import { freePort } from '../support/servers';
import { CODE_SERVER_FOLDER, startServer } from './programs';

const QUIET = {
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.tips.enabled': false,
  'editor.autoClosingBrackets': 'never',
  'editor.autoClosingQuotes': 'never',
  'files.autoSave': 'off',
  'git.enabled': false,
  'remote.autoForwardPorts': false,
  'extensions.autoCheckUpdates': false,
  'security.workspace.trust.startupPrompt': 'never',
};

let extensions;

/** `command` shares its cache. */
export async function startEditor({ asksForTrust = false } = {}) {
  const [data, port, command] = [tempFolder(), await freePort(), commandLine()];
  // With no gallery, it asks no public host.
  const env = { ...command.env, PATH: CODE_SERVER_FOLDER + delimiter + process.env.PATH, EXTENSIONS_GALLERY: '{}' };
  const isInstalled = extensions !== undefined;
  extensions ??= tempFolder();
  const folders = ['--user-data-dir', data, '--extensions-dir', extensions];
  if (!isInstalled)
    execFileSync('code-server', [...folders, '--install-extension', resolve('build/tidemark.vsix')], { env });
  writeFiles(data, { 'User/settings.json': JSON.stringify(QUIET) });
  const origin = `http://127.0.0.1:${port}`;
  const flags = ['--auth=none', `--bind-addr=127.0.0.1:${port}`, '--disable-telemetry', '--disable-update-check'];
  const stop = await startServer(
    `${origin}/healthz`,
    'code-server',
    [...folders, ...flags, ...(asksForTrust ? [] : ['--disable-workspace-trust'])],
    env,
  );
  /** Among the editor's settings, state and logs, and the daemon's cache. */
  const filesWith = (text) =>
    spawnSync('grep', ['-rlF', text, data, command.cache], { encoding: 'utf8' }).stdout.split('\n').filter(Boolean);
  return { origin, command, stop, filesWith };
}

export function windowOf(page) {
  const webview = (purpose) => page.frameLocator(`iframe.webview${purpose}`).frameLocator('#active-frame');
  const quickly = async (typed, label) => {
    // What opens late, such as a webview, can take the focus and so close the list.
    await expect(async () => {
      await page.keyboard.press('F1');
      await page.locator('.quick-input-box input').fill(typed, { timeout: 2000 });
      await page.locator('.quick-input-list .monaco-list-row', { hasText: label }).first().click({ timeout: 5000 });
    }).toPass({ timeout: 60_000 });
  };
  // A webview that opens over a modal editor goes with it.
  const closeModal = () => page.locator('.monaco-modal-editor-block .codicon-close').first().click();
  const answer = (button) =>
    page.locator('.monaco-dialog-box').getByRole('button', { name: button, exact: true }).click();
  const sideBar = webview('[src*="purpose=webviewView"]');
  return {
    sideBar,
    page: webview(':not([src*="purpose=webviewView"])'),
    box: sideBar.getByRole('combobox', { name: 'Search code' }),
    status: page.locator('[id="tidemark.tidemark.status"]'),
    cursor: page.locator('[id="status.editor.selection"]'),
    tab: page.locator('.tab.active'),
    run: (label) => quickly(`>${label}`, label),
    /** As in `src/a.py:12:5`. */
    open: (place) => quickly(place, place.split('/').at(-1).split(':')[0]),
    async setSettings(settings) {
      await quickly('>Open User Settings (JSON)', 'Open User Settings (JSON)');
      await page.locator('.view-lines', { hasText: 'workbench.startupEditor' }).click();
      await page.keyboard.press('Control+a');
      await page.keyboard.press('Delete');
      await page.keyboard.insertText(JSON.stringify({ ...QUIET, ...settings }));
      await closeModal();
      await answer('Save');
    },
    closeModal,
    answer,
  };
}
