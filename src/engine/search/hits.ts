/** Converts excerpts into the hits that callers get. */
import { qualifiedName } from '../../core/chunking/outline';
import type { Hit } from '../api';
import type { Needs } from './context';
import type { Excerpt } from './excerpts';
import type { Match } from './matches';

const OTHER_SYMBOLS = { files: 3, each: 4 };

/** `rest` are the matches past the limit. With `explain`, hits get their `why`. */
export async function toHits(
  { views, repos }: Needs<'views' | 'repos'>,
  excerpts: readonly Excerpt[],
  rest: readonly Match[],
  explain: boolean,
): Promise<Hit[]> {
  const ids = new Set(excerpts.map(({ match }) => match.file.repoId));
  const withHits = repos.filter(({ id }) => ids.has(id));
  const upstreams = await Promise.all(withHits.map((repo) => views.upstreamOf(repo)));
  const others = otherSymbols(excerpts, rest);
  return excerpts.map(({ match, ranking, definition, shown }) => {
    const { repoId, path, content } = match.file;
    return {
      repoId,
      path,
      ...shown,
      score: match.score,
      upstream: upstreams[withHits.findIndex(({ id }) => id === repoId)](path),
      blob: content.doc.key.slice(0, content.doc.key.indexOf(':')),
      symbol: definition?.name,
      qualifiedName: definition && qualifiedName(definition),
      otherSymbols: others.get(match),
      ...('origin' in match && { origin: match.origin }),
      ...(explain && {
        why: 'why' in match ? match.why?.toSorted((a, b) => b.points - a.points) : ranking?.explain(match),
      }),
    };
  });
}

/** Maps the first hit of each of the best files to that file's other matching definitions. */
function otherSymbols(shown: readonly Excerpt[], rest: readonly Match[]): Map<Match, Hit['otherSymbols']> {
  const firsts = shown.filter(({ match }) => match.evidence && match.earlier === 0).slice(0, OTHER_SYMBOLS.files);
  return new Map(
    firsts.flatMap(({ match: first }) => {
      const named = new Set(shown.map(({ definition }) => definition));
      const others = rest
        .flatMap(({ file, evidence }) => (file === first.file && evidence?.terms && evidence.definition) || [])
        .filter((definition) => named.size < named.add(definition).size)
        .slice(0, OTHER_SYMBOLS.each);
      return others.length > 0 ? [[first, others.map((one) => ({ name: qualifiedName(one), line: one.line }))]] : [];
    }),
  );
}
