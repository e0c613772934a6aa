/** The answer of `review_changes` and `changes`. What is broken comes first. */
import { qualifiedName } from '../../core/chunking/outline';
import { groupBy, sum } from '../../core/collections';
import { counted, printable, shortCommit } from '../../core/wording';
import type { ChangedFile, ChangedSymbol, Comparison, UseAtRisk } from '../../engine/api';
import type { Review } from '../questions/review';
import { type Budget, sectionsText } from './budget';
import { pathText, placeLine, spotText } from './format';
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
      : `Nothing differs from ${against}.`,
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
    // A file that only moved has lost and gained all its symbols.
    ...(file.change === 'renamed' ? [] : (byFile.get(file.path) ?? []).map(({ text }) => text)),
  ]);
}

function riskLines({ atRisk, symbols }: Review, why: UseAtRisk['why']): string[] {
  const uses = atRisk.filter((use) => use.why === why);
  return [...groupBy(uses, ({ symbol }) => symbol)].flatMap(([symbol, own]) => {
    const { renamedTo } = symbols.removed.find((one) => qualifiedName(one) === symbol) ?? {};
    return [
      printable(`  ${symbol}${why === 'removed' && renamedTo ? `, now ${renamedTo}` : ''}`),
      ...own.map(({ path, line, within, resolved, text }) => {
        const rest = `${within ? ` in ${within}` : ''}${resolved ? '' : ' (likely)'}: ${text}`;
        return `    ${spotText(path, line)}${printable(rest)}`;
      }),
    ];
  });
}

export function reviewText(review: Review, budget: Budget): string {
  const { comparison, notices, tests, affected } = review;
  const hasChanges = comparison.files.length > 0;
  const inSource = affected.filter(({ isTest }) => !isTest);
  return sectionsText(
    [headline(comparison), ...notices.map(printable)],
    [
      { title: 'Broken, as they use what is gone:', lines: riskLines(review, 'removed'), weight: 8 },
      { title: 'To check, as they call a changed signature:', lines: riskLines(review, 'signature'), weight: 3 },
      { title: 'Changed:', lines: changeLines(review), weight: 4 },
      {
        title: 'Tests to run:',
        lines: (tests.length > 0 || !hasChanges ? tests.map(pathText) : ['none found']).map((line) => `  ${line}`),
        weight: 2,
      },
      {
        title: 'Affected:',
        lines: inSource.map((place) => `  ${place.distance} away: ${placeLine(place)}`),
        weight: 2,
      },
    ],
    budget,
  );
}
