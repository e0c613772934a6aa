/** Looks up a symbol's definitions, uses and relations in the code graph. */
import { TidemarkError } from '../../core/errors';
import type { CallPath, Neighbourhood, Place, SymbolUses } from '../../engine/api';
import type { QueryContext } from '../session';
import { pathIn, scopeNotices } from '../target';

export const RELATIONS = [
  'definition',
  'source',
  'references',
  'callers',
  'callees',
  'implementations',
  'impact',
  'path',
] as const;
export type Relation = (typeof RELATIONS)[number];

const DEFINITIONS_FOLLOWED = 5;

export interface SymbolRef {
  symbol: string;
  file?: string;
  line?: number;
}

/** `neighbourhoods[i]` and `sources[i]` belong to `definitions[i]`. Only the first few definitions have them. */
export type Explored =
  CallPath | (SymbolUses & { neighbourhoods?: Neighbourhood[]; sources?: { startLine: number; text: string }[] });

export async function usesOf(
  { service, repo, target, signal }: QueryContext,
  { symbol, file, line }: SymbolRef,
): Promise<SymbolUses> {
  if (line !== undefined && file === undefined) throw new TidemarkError('bad-argument', 'A line needs its file.');
  const uses = await service.symbol(repo.id, symbol, { path: file && pathIn(target, file), line, signal });
  return { ...uses, notices: [...scopeNotices(target), ...uses.notices] };
}

/** Returns a definition's source, including its doc comment and decorators. */
export async function sourceOf(
  { service, repo }: QueryContext,
  place: Place,
): Promise<{ startLine: number; text: string }> {
  const { text, definitions } = await service.readFile(repo.id, place.path);
  const startLine =
    definitions.find(({ name, line }) => name === place.name && line === place.line)?.startLine ?? place.line;
  return {
    startLine,
    text: text
      .split('\n', place.endLine ?? place.line)
      .slice(startLine - 1)
      .join('\n'),
  };
}

export async function explore(
  asked: QueryContext,
  options: SymbolRef & { relation: Relation; to?: string },
): Promise<Explored> {
  const { service, repo, signal } = asked;
  const { symbol, relation, to } = options;
  if (relation === 'path') {
    if (!to) throw new TidemarkError('bad-argument', 'The relation "path" needs "to", the symbol to reach.');
    const { steps, notices } = await service.callPath(repo.id, symbol, to, { signal });
    return { steps, notices: steps.length > 0 ? notices : [`No path from ${symbol} to ${to} was found.`, ...notices] };
  }
  const uses = await usesOf(asked, options);
  const { definitions, notices } = uses;
  if (definitions.length === 0)
    return {
      ...uses,
      notices: [...notices, `No definition of ${symbol} was found. Search for similar names, or outline a file.`],
    };
  if (relation === 'definition' || relation === 'references') return uses;
  const followed = definitions.slice(0, DEFINITIONS_FOLLOWED);
  if (followed.length < definitions.length)
    notices.push(
      `Only the first ${followed.length} of ${definitions.length} definitions are followed. A file, or Class.name, chooses one.`,
    );
  if (relation === 'source')
    return { ...uses, sources: await Promise.all(followed.map((one) => sourceOf(asked, one))) };
  const neighbourhoods: Neighbourhood[] = [];
  for (const { path, line, name } of followed)
    neighbourhoods.push(
      await service.neighbourhood(repo.id, path, line, { name, depth: relation === 'impact' ? undefined : 0, signal }),
    );
  return {
    ...uses,
    neighbourhoods,
    notices: [...new Set([notices, ...neighbourhoods.map((one) => one.notices)].flat())],
  };
}
