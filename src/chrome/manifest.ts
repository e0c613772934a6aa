/** With no `tabs`, `scripting` or content script, the extension sees only URLs: after a click, or on allowed hosts. */
export function manifest(version: string): chrome.runtime.ManifestV3 {
  const icons = { 192: 'icon-192.png' };
  return {
    manifest_version: 3,
    name: 'Tidemark',
    description: 'Search the repo that you are looking at by meaning, name or regex. The index stays in this browser.',
    version,
    // From this version on, the address bar can open a side panel, and a click outside a dialog can close it.
    minimum_chrome_version: '134',
    icons,
    action: { default_title: 'Search this repo with Tidemark', default_icon: icons },
    commands: { _execute_action: { suggested_key: { default: 'Alt+Shift+S' } } },
    background: { service_worker: 'background.js', type: 'module' },
    side_panel: { default_path: 'panel.html' },
    omnibox: { keyword: 'tm' },
    permissions: ['activeTab', 'contextMenus', 'sidePanel'],
    optional_host_permissions: ['https://*/*', 'http://*/*'],
    content_security_policy: {
      extension_pages:
        "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src 'self'; style-src 'self' 'unsafe-inline'; " +
        "img-src 'self' data:; connect-src 'self' https: http:; base-uri 'none'; form-action 'none'",
    },
  };
}
