/** Looks up the definitions of a name in the open file. */
import type { ReactNode } from 'react';
import { tidemark } from '../../client/page-api';
import { counted } from '../../core/wording';
import type { Place, Repo } from '../../engine/api';
import { PathLabel } from '../controls/PathLabel';
import { describeSymbol, SymbolCard } from '../graph/SymbolCard';
import type { Name } from './names';
import type { OpenFile } from './open-file';

export async function definitionsOf(
  repo: Repo,
  { path, at }: OpenFile,
  { name, line, column }: Name,
): Promise<(Place & { resolved: boolean })[]> {
  if (!at) return tidemark.definitionAt(repo.id, path, line, column);
  // The graph's line numbers are those of the index, not of this revision, so only the name can be looked up.
  const alike = await tidemark.findSymbols(name, { repoIds: [repo.id] });
  return alike.flatMap(({ repoId: _, ...place }) => (place.name === name ? { ...place, resolved: false } : []));
}

export async function hoverCard(repo: Repo, file: OpenFile, name: Name): Promise<ReactNode> {
  const [first, ...others] = await definitionsOf(repo, file, name);
  if (!first) return undefined;
  const rivals = others.filter(({ path, container }) => path !== first.path || container !== first.container).length;
  return (
    <>
      <SymbolCard {...(await describeSymbol(repo, first))} />
      <footer className="dim">
        <PathLabel path={first.path} line={first.line} />
        {(!first.resolved || rivals > 0) && (
          <span className="badge warn">
            {rivals > 0 ? `a guess, among ${counted(rivals + 1, 'namesake')}` : 'a guess by name'}
          </span>
        )}
      </footer>
    </>
  );
}
