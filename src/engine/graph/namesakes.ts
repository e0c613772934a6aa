/** Chooses among symbols of the same name, by a file or a line that defines or uses one of them. */
import { TidemarkError } from '../../core/errors';
import type { GraphFile } from '../../core/graph/links';
import { positionOf, usesNamed } from '../../core/graph/positions';
import { declarationsOfSymbol, type Relations } from '../../core/graph/relations';
import type { CodeSymbol } from '../../core/graph/scopes';
import { counted } from '../../core/wording';

export interface FileAndLine {
  file: GraphFile;
  line?: number;
}

export async function chooseNamesake(
  { graph }: Relations,
  all: readonly CodeSymbol[],
  { file, line }: FileAndLine,
): Promise<{ chosen: CodeSymbol[]; notices: string[] }> {
  const [{ name }] = all;
  const inFile = all.filter((symbol) => symbol.file.path === file.path);
  const scopes = await graph.source.parse(file);
  const uses = (scopes ? usesNamed(scopes, name) : []).filter(
    (use) => line === undefined || positionOf(use.scope.file, use.at).line === line,
  );
  const resolutions = await graph.resolve(uses);
  const defined = inFile.filter(({ definition }) => line === undefined || definition.line === line);
  const used = all.filter((symbol) => resolutions.some(({ targets }) => targets.includes(symbol)));
  const around = inFile.filter(({ definition }) => line && definition.startLine <= line && line <= definition.endLine);
  const found = defined.length > 0 ? defined : uses.length > 0 ? used : around;
  const place = line === undefined ? file.path : `${file.path}:${line}`;
  if (found.length === 0) {
    const why =
      uses.length > 0
        ? `The use of ${name} at ${place} is not linked to any definition here`
        : `${place} neither defines nor uses ${name}`;
    throw new TidemarkError('bad-argument', `${why}. Leave the place out to get all its definitions.`);
  }
  const declarations = new Set(found.flatMap(declarationsOfSymbol));
  const chosen = all.filter((symbol) => declarations.has(symbol));
  const isGuess = found === used && resolutions.some(({ certainty }) => certainty !== 'certain');
  const others = all.length - chosen.length;
  return {
    chosen,
    notices: [
      ...(isGuess ? [`What ${name} means at ${place} is a guess by name.`] : []),
      ...(others > 0
        ? [`${counted(others, 'other definition')} of this name ${others > 1 ? 'are' : 'is'} left out.`]
        : []),
    ],
  };
}
