/** `like:src/app.ts:10-20` searches for code that resembles those lines. */
import { definitionAround } from '../../core/chunking/outline';
import { nameWithoutExtension } from '../../core/paths';
import type { CorpusFile } from '../../core/rank/corpus';
import type { Filter } from '../../core/rank/rank';
import type { Needs } from './context';

export interface Example {
  text: string;
  /** The id of the example's repo. It is set only if another repo has a different file at that path. */
  takenFrom?: string;
  /** Keeps the example from being its own best hit. */
  without(filter: Filter): Filter;
}

const PLACE = /^(.*?)(?::(\d+)(?:-(\d+))?)?$/s;

/** The path may start with the repo's name or id. One line stands for the chunk around it, and no lines for the whole file. */
export async function findExample(
  { corpus, repos, cache, reader }: Needs<'corpus' | 'repos' | 'cache' | 'reader'>,
  place: string,
): Promise<Example | undefined> {
  const [, path, from = '1', to] = PLACE.exec(place) as RegExpExecArray;
  const names = new Map(repos.map(({ id, name }) => [id, name]));
  const namesakes = corpus.filesWithStem(nameWithoutExtension(path));
  const named = namesakes.filter((file) =>
    [file.repoId, names.get(file.repoId)].some((repo) => `${repo}/${file.path}` === path),
  );
  const [file, ...others] = named.length > 0 ? named : namesakes.filter((file) => file.path === path);
  if (!file) return undefined;
  const [first, last] = [Number(from), path === place ? Number.POSITIVE_INFINITY : Number(to ?? from)];
  const { content } = file;
  const own = Array.from({ length: content.doc.chunkCount }, (_, i) => content.first + i).filter(
    (chunk) => corpus.column('startLine', chunk) <= last && first <= corpus.column('endLine', chunk),
  );
  if (own.length === 0) return undefined;
  // The rest of the example's function is excluded too, since it would be the closest match.
  const around = definitionAround((await cache.definitions([content.doc], reader))[0], first);
  const isOwn = (chunk: number): boolean =>
    own.includes(chunk) ||
    (around !== undefined &&
      /function|method/.test(around.kind) &&
      corpus.column('startLine', chunk) <= around.endLine &&
      around.startLine <= corpus.column('endLine', chunk));
  const isCopy = ({ content: other }: CorpusFile): boolean => other.doc.key === content.doc.key;
  const [text] = await cache.texts([content.doc], reader);
  const [start, end] = [corpus.column('start', own[0]), corpus.column('end', own[own.length - 1])];
  return {
    text: to
      ? text
          .split('\n')
          .slice(first - 1, last)
          .join('\n')
      : text.slice(start, end),
    takenFrom: others.every(isCopy) ? undefined : file.repoId,
    without: (filter) => ({
      ...filter,
      chunk: (file, chunk) =>
        !(isCopy(file) && isOwn(chunk - file.content.first + content.first)) && filter.chunk?.(file, chunk) !== false,
    }),
  };
}
