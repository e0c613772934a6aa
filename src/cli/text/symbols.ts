/** The answers of `explore_symbol`, `refs` and `def`. Counts and notices come first. */
import { groupBy } from '../../core/collections';
import { groupOf, UNLINKED_GROUPS } from '../../core/graph/unlinked';
import { counted, printable } from '../../core/wording';
import type { Neighbourhood, Uses } from '../../engine/api';
import type { Explored, Relation } from '../questions/explore';
import { type Budget, type Section, sectionsText } from './budget';
import { locationText, numberedLine, pathText, placeLine } from './format';

function countsLine({ references, unlinked }: Uses): string {
  const likely = references.filter(({ resolved }) => !resolved).length;
  const byReason = groupBy(unlinked, groupOf);
  const reasons = UNLINKED_GROUPS.flatMap((why) => (byReason.has(why) ? `${byReason.get(why)?.length} ${why}` : []));
  const others = `${counted(unlinked.length, 'other line')} with this name${reasons.length > 0 ? ` (${reasons.join(', ')})` : ''}`;
  return `References: ${references.length - likely} certain, ${likely} likely, ${others}.`;
}

function referenceSections({ references, unlinked }: Uses): Section[] {
  const section = (title: string, found: { path: string; line: number; text?: string }[], weight: number): Section => ({
    title: `${title}:`,
    lines: [...new Set(found.map(({ path, line, text = '' }) => `  ${locationText(path, line)} ${printable(text)}`))],
    weight,
  });
  const linked = (isCertain: boolean): Uses['references'] =>
    references.filter(({ resolved }) => resolved === isCertain);
  return [
    section('Certain', linked(true), 12),
    section('Likely', linked(false), 6),
    ...UNLINKED_GROUPS.map((reason) =>
      section(
        reason === 'override' ? 'Overrides and their uses, to rename with it' : `Not linked, ${reason}`,
        unlinked.filter((line) => groupOf(line) === reason),
        reason === 'override' || reason === 'ambiguous' ? 4 : 1,
      ),
    ),
  ];
}

function impactLines({ impact, affectedFiles, tests }: Neighbourhood): string[] {
  if (impact.length === 0) return [];
  const byFile = groupBy(impact, ({ path }) => path);
  return [
    `${counted(impact.length, 'place')} in ${counted(affectedFiles.length, 'file')}. Tests to run: ${tests.map(pathText).join(', ') || 'none found'}.`,
    ...[...byFile.values()]
      .flat()
      .map((place) => `${place.distance} away: ${placeLine(place)}${place.isTest ? ' (test)' : ''}`),
  ];
}

/** Prints one line for each call. Certain callers come before likely ones, and source before tests. */
function callerLines({ callers }: Neighbourhood): string[] {
  return callers
    .toSorted((a, b) => Number(b.resolved) - Number(a.resolved) || Number(a.isTest) - Number(b.isTest))
    .flatMap(({ calls, ...caller }) =>
      calls.length === 0
        ? placeLine(caller)
        : calls.map(({ line, text }) => `${placeLine({ ...caller, line }, 'in ')}: ${printable(text)}`),
    );
}

function relatedLines(found: Neighbourhood, relation: Relation): string[] {
  if (relation === 'callees' || relation === 'implementations')
    return found[relation].length > 0 ? found[relation].map((place) => placeLine(place)) : ['none found'];
  const lines = relation === 'impact' ? impactLines(found) : callerLines(found);
  const isUnused = found.references.length + found.unlinked.length === 0;
  const none = isUnused ? 'none found' : 'none linked; the relation "references" lists the lines with this name';
  return [countsLine(found), ...(lines.length > 0 ? lines : [none])];
}

export function sourceSection(rows: readonly string[], startLine: number): Omit<Section, 'title'> {
  return {
    lines: rows.map((row, i) => numberedLine(startLine + i, row)),
    howToContinue: (shown) => `outline with lines "${startLine + shown}-${startLine + rows.length - 1}" reads on`,
  };
}

export function exploredText(explored: Explored, relation: Relation, budget: Budget): string {
  const notices = explored.notices.map(printable);
  if ('steps' in explored) {
    const steps = explored.steps.map(
      ({ usedAt, ...step }) => placeLine(step) + (usedAt ? `, used at ${locationText(usedAt.path, usedAt.line)}` : ''),
    );
    return sectionsText([...notices, ...steps], [], budget);
  }
  const { definitions, neighbourhoods = [], sources = [] } = explored;
  if (relation === 'source' && sources.length === 0) return sectionsText(notices, [], budget);
  const followed = [
    ...neighbourhoods.map((found) => ({ lines: relatedLines(found, relation).map((line) => `  ${line}`) })),
    ...sources.map(({ startLine, text }) => sourceSection(text.split('\n'), startLine)),
  ].map((section, i): Section => ({ ...section, title: placeLine(definitions[i]) }));
  const rest = definitions.slice(followed.length).map((place) => placeLine(place));
  if (followed.length > 0) return sectionsText(notices, [...followed, { title: 'Not followed:', lines: rest }], budget);
  const head = [...notices, countsLine(explored)];
  if (relation === 'definition') return sectionsText([...head, ...rest], [], budget);
  return sectionsText(
    head,
    [{ title: 'Defined:', lines: rest.map((line) => `  ${line}`), weight: 3 }, ...referenceSections(explored)],
    budget,
  );
}
