import type { View } from '../../client/view';
import { folderOf, isWithin, resolvePath } from '../../core/paths';

/** Site generators let a link leave these out. */
const ENDINGS = ['', '.md', '/README.md', '/readme.md', '/index.md'];

export const isAbsolute = (href: string): boolean => /^([a-z][\w+.-]*:|[/\\]{2})/i.test(href);

/** Where a link within the repo leads from the file `from`. Undefined if that is not among `paths`. */
export function targetOf(
  href: string,
  from: string,
  paths: ReadonlySet<string>,
): Pick<View, 'file' | 'lines' | 'heading'> | undefined {
  const [, written, fragment = ''] = /^([^?#]*)[^#]*#?(.*)/s.exec(href) as RegExpExecArray;
  const file = written ? fileAt(decoded(written), from, paths) : from;
  const [, first, last = first] = /^L(\d+)(?:-L?(\d+))?$/.exec(fragment) ?? [];
  if (!file) return undefined;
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

function fileAt(written: string, from: string, paths: ReadonlySet<string>): string | undefined {
  // A site's top can be any folder above.
  const folders = from.split('/').map((_, depth, parts) => parts.slice(0, depth).join('/'));
  const places = (written.startsWith('/') ? folders : [folderOf(from)]).map((folder) => resolvePath(folder, written));
  const spellings = places.flatMap((place) => [
    place,
    ...ENDINGS.map((ending) => resolvePath('', place.replace(/\.html$/, '') + ending)),
  ]);
  return spellings.find((path) => paths.has(path)) ?? [...paths].find((path) => isWithin(path, places[0]));
}
