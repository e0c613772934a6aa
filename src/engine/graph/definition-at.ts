import { isTestFile } from '../../core/graph/guesser';
import type { GraphFile } from '../../core/graph/links';
import { usesBetween } from '../../core/graph/positions';
import type { Relations } from '../../core/graph/relations';
import { isSameLanguageFamily } from '../../core/graph/semantics';
import { retryUntilLoaded } from '../../core/graph/source';
import type { Related } from '../api';
import { byRole, placeOfDefinition, relatedOf } from './places';

const MOST_GUESSES = 50;

/** Finds the definitions that the name at this position refers to. A definition refers to itself. */
export async function resolveNameAt(
  { graph }: Relations,
  file: GraphFile,
  line: number,
  column: number,
): Promise<Related[]> {
  const [[text], scopes] = await Promise.all([graph.source.textsOf([file]), graph.source.parse(file)]);
  const word = [...(text.split('\n', line)[line - 1] ?? '').matchAll(/[\p{L}\p{N}_$]+/gu)].find(
    ({ 0: name, index }) => index <= column && column <= index + name.length,
  );
  if (!word) return [];
  if (scopes) {
    // The word's last character is used, since a name may add a sigil (`#count`, `@count`) or drop a leading `$`.
    const at = scopes.lineStarts[line - 1] + word.index + word[0].length - 1;
    const isHere = (named: { at: number; name: string }): boolean =>
      named.at <= at && at < named.at + named.name.length;
    const defined = scopes.symbols.find(isHere);
    if (defined) return [relatedOf({ node: defined, resolved: true })];
    const resolutions = await graph.resolve(usesBetween(scopes, line, line).filter(isHere).reverse());
    const found = resolutions.flatMap(({ targets, certainty }) =>
      targets.map((node) => relatedOf({ node, resolved: certainty === 'certain' })).sort(byRole),
    );
    const isKnown =
      resolutions.length > 0
        ? resolutions.every(({ certainty }) => certainty === 'certain')
        : scopes.declared.has(at + 1 - word[0].length);
    if (found.length > 0 || isKnown) return found;
  }
  const files = (await retryUntilLoaded(() => graph.source.filesDefining(word[0])))
    .filter((home) => !scopes || isSameLanguageFamily(home, file))
    .slice(0, MOST_GUESSES);
  return (await retryUntilLoaded(() => graph.source.definitionsOf(files)))
    .flatMap((outline, i) =>
      outline
        .filter(({ name }) => name === word[0])
        .map((one) => ({ ...placeOfDefinition(files[i].path, one), resolved: false, isTest: isTestFile(files[i]) })),
    )
    .sort(byRole);
}
