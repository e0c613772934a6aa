const SECTION = String.raw`\[([\w.-]+)(?:[ \t]+"((?:\\.|[^"\\\n])*)")?\]`;
const VALUE_PART = String.raw`"(?:\\[^]|[^"\\\n])*"|\\[^]|[^#;"\\\n]`;
const SETTING = String.raw`([a-z][\w-]*)[ \t]*(?:=((?:${VALUE_PART})*))?`;
/** The last alternative skips a comment, or the rest of a line that cannot be parsed. */
const STATEMENT = new RegExp(String.raw`${SECTION}|${SETTING}|\S[^\n]*`, 'gi');
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', b: '\b', '\n': '' };

/** Spaces at either end are dropped unless they are quoted. */
function unquote(value: string): string {
  return value
    .replace(/^(?:[ \t]|\\\n|"")+/, '')
    .replace(/(?<![ \t])[ \t]+$/, '')
    .replace(/\\(.)|"/gs, (_, escaped = '') => ESCAPES[escaped] ?? escaped);
}

export type GitSetting = [name: string, value: string];

/** The settings of a git config file in their order, by names such as `remote.origin.url`. Includes are not followed. */
export function gitConfigEntries(text: string): GitSetting[] {
  const settings: GitSetting[] = [];
  let section = '';
  for (const [, name, subsection, key, value = 'true'] of text.replaceAll('\r\n', '\n').matchAll(STATEMENT)) {
    if (name) section = name.toLowerCase() + (subsection === undefined ? '' : `.${subsection.replace(/\\(.)/g, '$1')}`);
    if (key) settings.push([`${section}.${key.toLowerCase()}`, unquote(value)]);
  }
  return settings;
}

/** The last value of each setting in a git config file or in .gitmodules. */
export const parseGitConfig = (text: string): Map<string, string> => new Map(gitConfigEntries(text));

/** Where a `.git` that is a file says that the repository is. */
export function gitDirLink(text: string): string | undefined {
  return /^gitdir: (.+)/.exec(text)?.[1];
}
