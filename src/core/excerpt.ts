/** Some lines of a file, as they are handed to a prompt, a code host or an editor. */

import { type Language, languageOfPath } from './languages';
import { encodePath } from './paths';
import { printable } from './wording';

export interface Excerpt {
  path: string;
  startLine: number;
  endLine: number;
  text: string;
  language: Language;
}

export function asMarkdown({ path, startLine, endLine, text, language }: Excerpt): string {
  const place = `${printable(path)}:${startLine}-${endLine}`;
  const [ticks, fence] = [backticksAround(place, 1), backticksAround(text, 3)];
  const isPlain = /^[\w./-]+$/.test(path) && !/\b_|_\b|www\./.test(path);
  return `${isPlain ? place : `${ticks} ${place} ${ticks}`}\n${fence}${language === 'other' ? '' : language}\n${text}\n${fence}`;
}

/** More than any run of them in the text, so that nothing in it can end the code. */
function backticksAround(text: string, least: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), least));
}

/** A notebook's lines are not those of its file, so its link leads to no line. */
export function codeHostUrl(gitUrl: string, commit: string, excerpt: Excerpt): string {
  const url = linesOnHost(gitUrl, commit, excerpt);
  return languageOfPath(excerpt.path) === 'notebook' ? url.split('#')[0] : url;
}

function linesOnHost(gitUrl: string, commit: string, { path, startLine, endLine }: Excerpt): string {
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
