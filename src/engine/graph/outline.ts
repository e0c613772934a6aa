/** What a file defines, or what lies in a folder, from the index alone. */
import { Lines } from '../../core/chunking/lines';
import { type Definition, isMinor } from '../../core/chunking/outline';
import { plainSignature } from '../../core/chunking/signature';
import { groupBy } from '../../core/collections';
import { TidemarkError } from '../../core/errors';
import { describeSkip } from '../../core/inclusion/skip-reason';
import { compareText, folderOf, isWithin, joinPath, type RepoPath } from '../../core/paths';
import { skippedAt } from '../../core/snapshot/snapshot';
import { counted } from '../../core/wording';
import type { FileOutline, Outline } from '../api';
import type { SearcherContext } from '../search/reading';
import { type Lacks, noticesOnUnfinished } from '../stages/lacks';
import type { RepoRecord } from '../storage/records';
import { placeOfDefinition } from './places';

const SKIPPED_NAMED = 5;

export async function outlineAt(
  { views, cache }: Pick<SearcherContext, 'views' | 'cache'>,
  repo: RepoRecord,
  path: RepoPath,
  lacks: Lacks,
): Promise<Outline> {
  lacks.wantParsed(repo, await views.unparsed(repo, (one) => one === path || folderOf(one) === path));
  lacks.require();
  const within = ((await views.of(repo))?.files((one) => isWithin(one, path)) ?? []).filter(({ doc }) => !doc?.skip);
  const skipped = await views.skipped(repo);
  if (within.length === 0 && path !== '') {
    const skip = skippedAt({ skipped }, path);
    const why = skip ? ` ${describeSkip(skip.reason)}.` : '';
    throw new TidemarkError('unknown-file', `Nothing at ${path} is in the index of ${repo.name}.${why}`);
  }
  const kind = within[0]?.path === path ? 'file' : 'folder';
  const own = within.filter((file) => file.doc && (kind === 'file' ? file.path : folderOf(file.path)) === path);
  const docs = own.flatMap(({ doc }) => doc ?? []);
  const [texts, outlines] = await Promise.all([cache.texts(docs), cache.definitions(docs)]);
  const files = own.map((file, i) => outlineOf(file.path, texts[i], outlines[i], kind === 'file'));
  const below = groupBy(
    within.filter((file) => kind === 'folder' && folderOf(file.path) !== path),
    (file) => joinPath(path, file.path.slice(path ? path.length + 1 : 0).split('/')[0]),
  );
  const leftOut = skipped.filter((one) => kind === 'folder' && folderOf(one.path.replace(/\/$/, '')) === path);
  const named = leftOut.slice(0, SKIPPED_NAMED).map((one) => one.path);
  return {
    kind,
    files: files.sort((a, b) => compareText(a.path, b.path)),
    folders: [...below]
      .map(([path, { length }]) => ({ path, files: length }))
      .sort((a, b) => compareText(a.path, b.path)),
    notices: [
      ...noticesOnUnfinished(repo, lacks),
      ...(leftOut.length > 0
        ? [
            `${counted(leftOut.length, 'entry is', 'entries are')} not indexed: ${named.join(', ')}${leftOut.length > named.length ? ', …' : '.'}`,
          ]
        : []),
    ],
  };
}

const isCallable = (one: Definition | undefined): boolean => one?.kind === 'function' || one?.kind === 'method';

function outlineOf(path: RepoPath, text: string, definitions: readonly Definition[], isWhole: boolean): FileOutline {
  const rows = text.split('\n');
  const around: Definition[] = [];
  const symbols = definitions.flatMap((definition) => {
    while ((around.at(-1)?.endLine ?? definition.endLine) < definition.endLine) around.pop();
    const depth = around.length;
    // Minor definitions inside a function, such as the keys of a parameter's type, are left out.
    if (isMinor(definition) && isCallable(around.at(-1))) return [];
    if (!isMinor(definition) && definition.endLine > definition.startLine) around.push(definition);
    const hasSignature = isWhole && isCallable(definition);
    return {
      ...placeOfDefinition(path, definition),
      depth,
      ...(hasSignature && { signature: plainSignature(rows, definition) }),
    };
  });
  return { path, lines: new Lines(text).count, symbols: symbols.filter(({ depth }) => isWhole || depth === 0) };
}
