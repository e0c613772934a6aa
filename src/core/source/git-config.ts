/** The settings in a git config file or in .gitmodules, by names such as `remote.origin.url`. Includes are not followed. */
export function parseGitConfig(text: string): Map<string, string> {
  const settings = new Map<string, string>();
  let section = '';
  for (const line of text.split('\n')) {
    const [, name, subsection] = /^\s*\[([\w.-]+)(?:\s+"(.*)")?\]/.exec(line) ?? [];
    if (name) section = name.toLowerCase() + (subsection === undefined ? '' : `.${subsection}`);
    const [, key, value = 'true'] =
      /^\s*([a-z][\w-]*)\s*(?:=\s*((?:"(?:\\.|[^"\\])*"|\\.|[^#;"\\])*))?/i.exec(line) ?? [];
    if (key) settings.set(`${section}.${key.toLowerCase()}`, value.trim().replace(/\\(.)|"/g, '$1'));
  }
  return settings;
}

/** Where a `.git` that is a file says that the repository is. */
export function gitDirLink(text: string): string | undefined {
  return /^gitdir: (.+)/.exec(text)?.[1];
}
