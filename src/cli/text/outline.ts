import { isMinor } from '../../core/chunking/outline';
import { TidemarkError } from '../../core/errors';
import { rowsOf } from '../../core/history/diff';
import { fileName } from '../../core/paths';
import { counted, cutAround, printable } from '../../core/wording';
import type { FileOutline, IndexedFile, Outline } from '../../engine/api';
import { type Budget, lengthOf, sectionsText, withinBudget } from './budget';
import { pathText } from './format';
import { paint } from './paint';
import { sourceSection } from './symbols';

const MOST_NAMES = 12;

/** If the outline does not fit, minor definitions are dropped first, and then the more deeply nested ones. */
function fileLines({ path, lines, symbols }: FileOutline, { characters }: Budget): string[] {
  const render = (isShown: (symbol: FileOutline['symbols'][number]) => boolean): string[] => {
    const shown = symbols.filter(isShown);
    const hidden = symbols.length - shown.length;
    return [
      `${paint.path(pathText(path))}: ${counted(lines, 'line')}${symbols.length > 0 ? '' : ', no definitions'}`,
      ...shown.map(({ line, endLine = line, depth, kind, name, signature }) => {
        const text = printable(cutAround(signature?.includes(name) ? signature : `${kind} ${name}`));
        return `${'  '.repeat(depth)}${paint.line(endLine > line ? `${line}-${endLine}` : line)} ${text}`;
      }),
      ...(hidden > 0 ? [`(${counted(hidden, 'inner or minor definition')} not shown, to save tokens.)`] : []),
    ];
  };
  const levels = [
    () => true,
    ...[9, 1, 0].map((deepest) => (one: FileOutline['symbols'][number]) => one.depth <= deepest && !isMinor(one)),
  ];
  const texts = levels.map(render);
  return texts.find((text) => lengthOf(text) <= characters) ?? texts[texts.length - 1];
}

function folderLines({ files, folders }: Outline, { characters }: Budget): string[] {
  const render = (most: number): string[] => [
    ...folders.map(({ path, files }) => `${paint.path(pathText(`${fileName(path)}/`))} ${counted(files, 'file')}`),
    ...files.map(({ path, lines, symbols }) => {
      const names = [...new Set(symbols.filter((one) => !isMinor(one)).map(({ name }) => name))];
      const shown = [...names.slice(0, most), ...(names.length > most ? [`+${names.length - most}`] : [])];
      const list = most > 0 && shown.length > 0 ? `: ${printable(cutAround(shown.join(', '), 0, 400))}` : '';
      return `${paint.path(pathText(fileName(path)))} ${counted(lines, 'line')}${list}`;
    }),
  ];
  let most = MOST_NAMES;
  while (most > 0 && lengthOf(render(most)) > characters) most >>= 1;
  return render(most);
}

export function rangeText({ path, text }: IndexedFile, [from, to]: [number, number], budget: Budget): string {
  const rows = rowsOf(text);
  const title = `${pathText(path)}: ${counted(rows.length, 'line')}`;
  if (from < 1 || from > Math.min(to, rows.length))
    throw new TidemarkError('bad-argument', `There are no lines ${from}-${to} in ${title}.`);
  return sectionsText([], [{ title, ...sourceSection(rows.slice(from - 1, to), from) }], budget);
}

export function outlineText(outline: Outline, budget: Budget): string {
  const notices = outline.notices.map(printable);
  const left = { ...budget, characters: budget.characters - lengthOf(notices) };
  const lines = outline.kind === 'file' ? fileLines(outline.files[0], left) : folderLines(outline, left);
  return withinBudget([...notices, ...lines].join('\n'), budget);
}
