import type { View } from '../../client/view';
import { folderOf, isWithin, resolvePath } from '../../core/paths';

/** Static site generators let a link omit these endings. */
const ENDINGS = ['', '.md', '/README.md', '/readme.md', '/index.md'];

export const isAbsolute = (href: string): boolean => /^([a-z][\w+.-]*:|[/\\]{2})/i.test(href);

/** Where a link within the repo leads from the file `from`. Undefined if that is not among `paths`. */
export function targetOf(
  href: string,
  from: string,
  paths: ReadonlySet<string>,
): Pick<View, 'file' | 'lines' | 'heading' | 'side'> | undefined {
  const [, written, fragment = ''] = /^([^?#]*)[^#]*#?(.*)/s.exec(href) as RegExpExecArray;
  const places = candidatePaths(decoded(written), from);
  const file = written ? fileAt(places, paths) : from;
  const [, first, last = first] = /^L(\d+)(?:-L?(\d+))?$/.exec(fragment) ?? [];
  if (!file) {
    // A folder has no page, so the link opens one of its files with the tree beside it.
    const within = [...paths].find((path) => isWithin(path, places[0]));
    return within ? { file: within, lines: undefined, side: 'tree' } : undefined;
  }
  return first
    ? { file, lines: [Number(first), Number(last)] }
    : { file, lines: undefined, heading: decoded(fragment) };
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function candidatePaths(written: string, from: string): string[] {
  // A link that starts with `/` is relative to the site's root, which can be any folder above the file.
  const folders = from.split('/').map((_, depth, parts) => parts.slice(0, depth).join('/'));
  return (written.startsWith('/') ? folders : [folderOf(from)]).map((folder) => resolvePath(folder, written));
}

function fileAt(places: readonly string[], paths: ReadonlySet<string>): string | undefined {
  const spellings = places.flatMap((place) => [
    place,
    ...ENDINGS.map((ending) => resolvePath('', place.replace(/\.html$/, '') + ending)),
  ]);
  return spellings.find((path) => paths.has(path));
}
