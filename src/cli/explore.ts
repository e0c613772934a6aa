/** The answers of `explore_symbol`. Counts and notices come first, since a budget cuts the end. */
import { groupBy } from '../core/collections';
import { TidemarkError } from '../core/errors';
import { groupOf, UNLINKED_GROUPS } from '../core/graph/unlinked';
import { counted, printable } from '../core/wording';
import type { Neighbourhood, Uses } from '../engine/api';
import type { Searcher } from '../engine/search/searcher';
import { pathText, placeLine } from './format';

export const RELATIONS = [
  'definition',
  'references',
  'callers',
  'callees',
  'implementations',
  'impact',
  'path',
] as const;
type Relation = (typeof RELATIONS)[number];

const DEFINITIONS_FOLLOWED = 5;

function countsLine({ references, unlinked }: Uses): string {
  const likely = references.filter(({ resolved }) => !resolved).length;
  const byReason = groupBy(unlinked, groupOf);
  const reasons = UNLINKED_GROUPS.flatMap((why) => (byReason.has(why) ? `${byReason.get(why)?.length} ${why}` : []));
  const others = `${counted(unlinked.length, 'other line')} with this name${reasons.length > 0 ? ` (${reasons.join(', ')})` : ''}`;
  return `References: ${references.length - likely} certain, ${likely} likely, ${others}.`;
}

function referenceLines({ references, unlinked }: Uses): string[] {
  const groups = [
    ['Certain', references.filter(({ resolved }) => resolved)] as const,
    ['Likely', references.filter(({ resolved }) => !resolved)] as const,
    ...UNLINKED_GROUPS.map(
      (reason) =>
        [
          reason === 'override' ? 'Overrides and their uses, to rename with it' : `Not linked, ${reason}`,
          unlinked.filter((line) => groupOf(line) === reason),
        ] as const,
    ),
  ];
  return groups.flatMap(([title, lines]) =>
    lines.length > 0
      ? [`${title}:`, ...lines.map(({ path, line, text }) => printable(`  ${pathText(path)}:${line} ${text}`))]
      : [],
  );
}

function impactLines({ impact, affectedFiles }: Neighbourhood): string[] {
  if (impact.length === 0) return [];
  const tests = affectedFiles.filter(({ hasTests }) => hasTests).map(({ path }) => pathText(path));
  const byFile = groupBy(impact, ({ path }) => path);
  return [
    `${counted(impact.length, 'place')} in ${counted(affectedFiles.length, 'file')}. Tests to run: ${printable(tests.join(', ')) || 'none found'}.`,
    ...[...byFile.values()]
      .flat()
      .map((place) => `${place.distance} away: ${placeLine(place)}${place.isTest ? ' (test)' : ''}`),
  ];
}

function relatedLines(found: Neighbourhood, relation: 'callers' | 'callees' | 'implementations' | 'impact'): string[] {
  const lines = relation === 'impact' ? impactLines(found) : found[relation].map(placeLine);
  if (relation === 'callees' || relation === 'implementations') return lines.length > 0 ? lines : ['none found'];
  const isUnused = found.references.length + found.unlinked.length === 0;
  const none = isUnused ? 'none found' : 'none linked; the relation "references" lists the lines with this name';
  return [countsLine(found), ...(lines.length > 0 ? lines : [none])];
}

async function pathLines(searcher: Searcher, repoId: string, from: string, to: string | undefined): Promise<string[]> {
  if (!to) throw new TidemarkError('bad-argument', 'The relation "path" needs "to", the symbol to reach.');
  const { steps, notices } = await searcher.callPath(repoId, from, to);
  return [
    ...(steps.length === 0 ? [printable(`No path from ${from} to ${to} was found.`)] : []),
    ...notices.map(printable),
    ...steps.map(
      ({ usedAt, ...step }) =>
        placeLine(step) + (usedAt ? printable(`, used at ${pathText(usedAt.path)}:${usedAt.line}`) : ''),
    ),
  ];
}

export async function explore(
  searcher: Searcher,
  repoId: string,
  { symbol, relation, to }: { symbol: string; relation: Relation; to?: string },
): Promise<string> {
  if (relation === 'path') return (await pathLines(searcher, repoId, symbol, to)).join('\n');
  const uses = await searcher.symbol(repoId, symbol);
  const { definitions } = uses;
  const notices = new Set(uses.notices);
  const lines: string[] = [];
  if (definitions.length === 0) notices.add(`Nothing here defines ${symbol}. Try search_code with symbol:${symbol}.`);
  if (relation === 'definition' || relation === 'references' || definitions.length === 0) {
    lines.push(
      countsLine(uses),
      ...definitions.map(placeLine),
      ...(relation !== 'definition' ? referenceLines(uses) : []),
    );
  } else {
    if (definitions.length > DEFINITIONS_FOLLOWED)
      notices.add(
        `Only the first ${DEFINITIONS_FOLLOWED} of ${definitions.length} definitions are followed. Ask for Class.name to choose one.`,
      );
    for (const [rank, { path, line, name }] of definitions.entries()) {
      lines.push(placeLine(definitions[rank]));
      if (rank >= DEFINITIONS_FOLLOWED) continue;
      const found = await searcher.neighbourhood(repoId, path, line, {
        name,
        depth: relation === 'impact' ? undefined : 0,
      });
      for (const notice of found.notices) notices.add(notice);
      for (const related of relatedLines(found, relation)) lines.push(`  ${related}`);
    }
  }
  return [...[...notices].map(printable), ...lines].join('\n');
}
