/** The answer of `review_changes` and `changes`. What is broken comes first. */
import { qualifiedName } from '../../core/chunking/outline';
import { groupBy, sum } from '../../core/collections';
import { counted, printable, shortCommit } from '../../core/wording';
import type { ChangedFile, ChangedSymbol, Comparison, Review, UseAtRisk } from '../../engine/api';
import { type Budget, type Section, sectionsText } from './budget';
import { locationText, pathText, placeLine } from './format';
import { paint } from './paint';

export function fileChangeLine({ path, oldPath, change, additions, deletions }: ChangedFile): string {
  const lines = additions === null ? '' : ` ${paint.added(`+${additions}`)} ${paint.removed(`-${deletions}`)}`;
  const how = change === 'modified' ? '' : ` (${change}${oldPath ? ` from ${pathText(oldPath)}` : ''})`;
  return `${paint.path(pathText(path))}${lines}${how}`;
}

function headline({ base, from, files, commitCount }: Comparison): string {
  const commit = from ?? base.commit;
  const isMergeBase = from && from !== base.commit;
  const against = `${isMergeBase ? 'the merge base with ' : ''}${base.name}${commit ? ` (${shortCommit(commit)})` : ''}`;
  const [added, removed] = (['additions', 'deletions'] as const).map((side) =>
    sum(files.map((file) => file[side] ?? 0)),
  );
  const commits = commitCount > 0 ? `${counted(commitCount, 'commit')}, ` : '';
  return printable(
    files.length > 0
      ? `Against ${against}: ${commits}${counted(files.length, 'file')}, +${added} -${removed}.`
      : `No indexed file differs from ${against}.`,
  );
}

function changeLines({ symbols, comparison }: Review): string[] {
  const renames = new Set(symbols.removed.map(({ path, container, renamedTo }) => `${path} ${container} ${renamedTo}`));
  const named = (symbol: ChangedSymbol): string => printable(`${symbol.kind} ${qualifiedName(symbol)}`);
  const rows = (['removed', 'modified', 'added'] as const).flatMap((change) => {
    const types = new Set(symbols[change].map(({ path, name }) => `${path} ${name}`));
    return symbols[change]
      .filter(({ path, container }) => change === 'modified' || !types.has(`${path} ${container}`))
      .filter(({ path, container, name }) => change !== 'added' || !renames.has(`${path} ${container} ${name}`))
      .map((symbol) => {
        const { path, line, renamedTo, signature } = symbol;
        const text = renamedTo
          ? `renamed ${named(symbol)} to ${printable(renamedTo)}`
          : `${change} ${named(symbol)}${change === 'removed' ? '' : `, line ${line}`}`;
        return { path, text: `    ${text}${signature ? printable(`: ${signature.before} → ${signature.after}`) : ''}` };
      });
  });
  const byFile = groupBy(rows, ({ path }) => path);
  return comparison.files.flatMap((file) => [
    `  ${fileChangeLine(file)}`,
    // A renamed file's symbols are not listed, since all of them would show as removed and added.
    ...(file.change === 'renamed' ? [] : (byFile.get(file.path) ?? []).map(({ text }) => text)),
  ]);
}

const RISKS: [title: string, weight: number, holds: (use: UseAtRisk) => boolean][] = [
  ['Broken, as they use what is gone', 10, ({ why, resolved }) => why === 'removed' && resolved],
  ['To check, as they now reach the member that it overrode', 4, ({ why }) => why === 'redirected'],
  ['To check, as they declare the same member in a supertype or subtype', 4, ({ why }) => why === 'unmatched'],
  ['Perhaps broken, as they have its name', 3, ({ why, resolved }) => why === 'removed' && !resolved],
  ['To check, as they call a changed signature', 4, ({ why }) => why === 'signature'],
];

function riskSection({ atRisk, symbols }: Review, [title, weight, holds]: (typeof RISKS)[number]): Section {
  const uses = atRisk.filter(holds);
  const lines = [...groupBy(uses, ({ symbol }) => symbol)].flatMap(([symbol, own]) => {
    const { renamedTo } = symbols.removed.find((one) => qualifiedName(one) === symbol) ?? {};
    const { reaches } = own[0];
    return [
      printable(`  ${symbol}${renamedTo ? `, now ${renamedTo}` : ''}${reaches ? `; they reach ${reaches}` : ''}`),
      ...own.map(({ path, line, within, resolved, why, text }) => {
        const rest = `${within ? ` in ${within}` : ''}${resolved || why === 'removed' ? '' : ' (likely)'}: ${text}`;
        return `    ${locationText(path, line)}${printable(rest)}`;
      }),
    ];
  });
  const files = new Set(uses.map(({ path }) => path)).size;
  return { title: `${title} (${counted(uses.length, 'line')} in ${counted(files, 'file')}):`, lines, weight };
}

/** Lists the directly affected places. Indirect ones are less useful, so they are only counted. */
function affectedLines({ affected }: Review): string[] {
  const inSource = affected.filter(({ isTest }) => !isTest);
  const direct = inSource.filter(({ distance }) => distance === 1);
  const further = inSource.length - direct.length;
  return [
    ...direct.sort((a, b) => Number(b.resolved) - Number(a.resolved)).map((place) => `  ${placeLine(place)}`),
    ...(further > 0
      ? [`  Through these, ${counted(further, 'more place')}; a symbol’s relation "impact" lists them.`]
      : []),
  ];
}

export function reviewText(review: Review, budget: Budget): string {
  const { comparison, notices, tests } = review;
  const toRun = tests.length > 0 || comparison.files.length === 0 ? tests.map(pathText) : ['none found'];
  return sectionsText(
    [headline(comparison), ...notices.map(printable)],
    [
      ...RISKS.map((risk) => riskSection(review, risk)),
      { title: 'Changed:', lines: changeLines(review), weight: 4 },
      { title: 'Tests to run:', lines: toRun.map((line) => `  ${line}`), weight: 2 },
      { title: 'Affected:', lines: affectedLines(review) },
    ],
    budget,
  );
}
