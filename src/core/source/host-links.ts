/** Addresses of a code host's own pages. Its kind is guessed from its name. */
import type { Excerpt } from '../excerpt';
import { languageOfPath } from '../languages';
import { encodePath } from '../paths';
import { shortRef } from './remote-address';

function hostOf(gitUrl: string): { site: string; kind?: 'github' | 'gitlab' | 'bitbucket' | 'gitea' } {
  const site = gitUrl.replace(/\.git$/, '');
  const { host } = new URL(site);
  if (host.includes('gitlab')) return { site, kind: 'gitlab' };
  if (host === 'bitbucket.org') return { site, kind: 'bitbucket' };
  if (/gitea|codeberg|forgejo/.test(host)) return { site, kind: 'gitea' };
  return { site, kind: host.includes('github') ? 'github' : undefined };
}

/** A notebook's lines are not those of its file, so its link leads to no line. */
export function codeHostUrl(gitUrl: string, commit: string, excerpt: Excerpt): string {
  const url = linesOnHost(gitUrl, commit, excerpt);
  return languageOfPath(excerpt.path) === 'notebook' ? url.split('#')[0] : url;
}

function linesOnHost(gitUrl: string, commit: string, { path, startLine, endLine }: Excerpt): string {
  const { site, kind } = hostOf(gitUrl);
  const file = `${commit}/${encodePath(path)}`;
  if (kind === 'gitlab') return `${site}/-/blob/${file}#L${startLine}-${endLine}`;
  if (kind === 'bitbucket') return `${site}/src/${file}#lines-${startLine}:${endLine}`;
  return `${site}/${kind === 'gitea' ? 'src/commit' : 'blob'}/${file}#L${startLine}-L${endLine}`;
}

/** Undefined for a host of an unknown kind. */
export function zipUrl(gitUrl: string, ref = 'HEAD'): string | undefined {
  const { site, kind } = hostOf(gitUrl);
  const name = encodePath(kind === 'github' ? ref : shortRef(ref));
  if (kind === 'gitlab') return `${site}/-/archive/${name}/${site.split('/').at(-1)}.zip`;
  return kind && `${site}/${kind === 'bitbucket' ? 'get' : 'archive'}/${name}.zip`;
}
