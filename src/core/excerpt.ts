/** Some lines of a file, as they are handed to a prompt, a code host or an editor. */

import type { Language } from './languages';
import { encodePath } from './paths';

export interface Excerpt {
  path: string;
  startLine: number;
  endLine: number;
  text: string;
  language: Language;
}

export function asMarkdown({ path, startLine, endLine, text, language }: Excerpt): string {
  // Longer than any run of backticks in the text, so that nothing in it can end the block.
  const fence = '`'.repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), 3));
  return `${path}:${startLine}-${endLine}\n${fence}${language === 'other' ? '' : language}\n${text}\n${fence}`;
}

export function codeHostUrl(gitUrl: string, commit: string, { path, startLine, endLine }: Excerpt): string {
  const site = gitUrl.replace(/\.git$/, '');
  const { host } = new URL(site);
  const file = `${commit}/${encodePath(path)}`;
  if (host.includes('gitlab')) return `${site}/-/blob/${file}#L${startLine}-${endLine}`;
  if (host === 'bitbucket.org') return `${site}/src/${file}#lines-${startLine}:${endLine}`;
  return `${site}/${/gitea|codeberg|forgejo/.test(host) ? 'src/commit' : 'blob'}/${file}#L${startLine}-L${endLine}`;
}

export function vsCodeUrl(checkout: string, { path, startLine }: Excerpt): string {
  const folder = checkout.replaceAll('\\', '/').replace(/^\/+|\/+$/g, '');
  return `vscode://file/${encodePath(`${folder}/${path}`).replace(/^(\w)%3A/, '$1:')}:${startLine}`;
}
