/** The extension's `package.json`. */
import { PROVIDERS } from '../core/models/choice';

export const SIDE_BAR = 'tidemark.sideBar';
export const PAGE = 'tidemark.page';

export const COMMANDS = {
  search: 'Search',
  searchSelection: 'Search for the Selection',
  findSimilar: 'Find Similar Code',
  impact: 'Impact of This Symbol',
  review: 'Review This Branch',
  update: 'Update the Index',
  clear: 'Clear the Index',
  setKey: 'Set the Provider’s Key',
};

export type CommandName = keyof typeof COMMANDS;

const ICONS: Partial<Record<CommandName, string>> = { review: '$(git-compare)', update: '$(refresh)' };

const menu = (when: string, group: string, ...names: CommandName[]): object[] =>
  names.map((name, i) => ({ command: `tidemark.${name}`, when, group: `${group}@${i}` }));

/** These settings decide where code is sent, so their scope keeps workspaces and dev containers from setting them. */
const USER_ONLY = { type: 'string', scope: 'application', default: '' };

const SETTINGS = {
  'tidemark.exclude': {
    type: 'array',
    items: { type: 'string' },
    default: [],
    scope: 'resource',
    description: 'Gitignore patterns for files to leave out of the index, which the command and agents share.',
  },
  'tidemark.model.provider': {
    ...USER_ONLY,
    default: 'built-in',
    enum: ['built-in', ...Object.keys(PROVIDERS)],
    enumItemLabels: ['Built in', ...Object.values(PROVIDERS).map(({ label }) => label)],
    markdownDescription:
      'What embeds code for search by meaning. Any but the built-in model **is sent the code of every workspace that you open**. [Set its key](command:tidemark.setKey).',
  },
  'tidemark.model.name': { ...USER_ONLY, description: 'The provider’s model. Empty for its usual one.' },
  'tidemark.model.url': { ...USER_ONLY, description: 'The provider’s address. Empty for its usual one.' },
};

export function manifest(version: string): object {
  return {
    name: 'tidemark',
    publisher: 'tidemark',
    displayName: 'Tidemark',
    description: 'Code search by meaning, name or regex that always knows how fresh it is. No server, account or key.',
    version,
    license: 'MIT',
    icon: 'dist/icon-192.png',
    // This is the first version in which an extension can provide an MCP server.
    engines: { vscode: '^1.101.0' },
    main: 'build/host/extension.js',
    files: ['build', 'dist', 'LICENSE', 'README.md'],
    // The extension runs where the files are, which in a remote window is the remote machine.
    extensionKind: ['workspace'],
    activationEvents: ['onStartupFinished', `onWebviewPanel:${PAGE}`],
    capabilities: {
      untrustedWorkspaces: { supported: false, description: 'Tidemark indexes a workspace once you trust it.' },
      virtualWorkspaces: { supported: false, description: 'Tidemark reads files from a disk.' },
    },
    contributes: {
      viewsContainers: { activitybar: [{ id: 'tidemark', title: 'Tidemark', icon: 'build/view/mark.svg' }] },
      views: { tidemark: [{ id: SIDE_BAR, type: 'webview', name: 'Tidemark', icon: 'build/view/mark.svg' }] },
      commands: Object.entries(COMMANDS).map(([name, title]) => ({
        command: `tidemark.${name}`,
        category: 'Tidemark',
        title,
        icon: ICONS[name as CommandName],
      })),
      submenus: [{ id: 'tidemark.editor', label: 'Tidemark' }],
      menus: {
        'editor/context': [{ submenu: 'tidemark.editor', when: 'isFileSystemResource', group: 'navigation@90' }],
        'tidemark.editor': menu('true', 'navigation', 'searchSelection', 'findSimilar', 'impact'),
        'view/title': menu(`view == ${SIDE_BAR}`, 'navigation', 'review', 'update'),
      },
      configuration: { title: 'Tidemark', properties: SETTINGS },
      mcpServerDefinitionProviders: [{ id: 'tidemark', label: 'Tidemark' }],
    },
  };
}
