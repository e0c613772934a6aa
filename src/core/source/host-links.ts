/** Builds the URLs of a code host's web pages. The kind of host is guessed from its name. */
import { languageOfPath } from '../languages';
import { encodePath, extensionOf } from '../paths';
import { shortRef } from './remote-address';

export function hostOf(gitUrl: string): { site: string; kind?: 'github' | 'gitlab' | 'bitbucket' | 'gitea' } {
  const site = gitUrl.replace(/\.git$/, '');
  const { host } = new URL(site);
  if (host.includes('gitlab')) return { site, kind: 'gitlab' };
  if (host === 'bitbucket.org') return { site, kind: 'bitbucket' };
  if (/gitea|codeberg|forgejo/.test(host)) return { site, kind: 'gitea' };
  return { site, kind: host.includes('github') ? 'github' : undefined };
}

/** Hosts render these files, so a link to lines must ask for the source view. */
const RENDERED = /^(md|markdown|mdx|mdown|mkd|rst|adoc|asciidoc|org|textile|rdoc|pod|csv|tsv|svg|geojson)$/;

const FILE_PAGES = {
  github: { folder: 'blob', source: 'plain=1', lines: 'L%-L%' },
  gitlab: { folder: '-/blob', source: 'plain=1', lines: 'L%-%' },
  gitea: { folder: 'src/commit', source: 'display=source', lines: 'L%-L%' },
  bitbucket: { folder: 'src', source: 'fileviewer=file-view-default', lines: 'lines-%:%' },
  // GitLab and Gitea redirect GitHub's form of URL to their own.
  unknown: { folder: 'blob', source: 'plain=1&display=source', lines: 'L%-L%' },
};

/** A notebook's line numbers are not those of its JSON file, so its link has no line anchor. */
export function codeHostUrl(gitUrl: string, commit: string, path: string, range?: readonly [number, number]): string {
  const { site, kind = 'unknown' } = hostOf(gitUrl);
  const { folder, source, lines } = FILE_PAGES[kind];
  const file = `${site}/${folder}/${commit}/${encodePath(path)}`;
  if (!range || languageOfPath(path) === 'notebook') return file;
  const query = RENDERED.test(extensionOf(path)) ? `?${source}` : '';
  return `${file}${query}#${range.reduce((text, line) => text.replace('%', String(line)), lines)}`;
}

/** Undefined for a host of an unknown kind. */
export function zipUrl(gitUrl: string, ref = 'HEAD'): string | undefined {
  const { site, kind } = hostOf(gitUrl);
  const name = encodePath(kind === 'github' ? ref : shortRef(ref));
  if (kind === 'gitlab') return `${site}/-/archive/${name}/${site.split('/').at(-1)}.zip`;
  return kind && `${site}/${kind === 'bitbucket' ? 'get' : 'archive'}/${name}.zip`;
}
