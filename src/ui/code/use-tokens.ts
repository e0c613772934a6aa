/** Hooks that load syntax colours for a text or an indexed file. Text is uncoloured until they are ready. */
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { sleep } from '../../core/async';
import { Lines } from '../../core/chunking/lines';
import type { Language } from '../../core/languages';
import type { Repo } from '../../engine/api';
import { useLoaded } from '../controls/hooks';
import { indexedFile, versionOf } from '../files/indexed-file';
import { tokensBetween } from './pieces';
import type { Token } from './syntax';

const MAX_CACHED_CHARACTERS = 3_000_000;
const NONE: Token[] = [];

const oneAtATime = pLimit(1);

function queueWork<T>(signal: AbortSignal, work: (syntax: typeof import('./syntax')) => Promise<T>): Promise<T> {
  return oneAtATime(async () => {
    signal.throwIfAborted();
    await sleep(0);
    return work(await import('./syntax'));
  });
}

export function useTokens(text: string, language: Language): Token[] {
  const { value } = useLoaded(
    (signal) => queueWork(signal, async ({ tokensOf }) => ({ text, tokens: await tokensOf(text, language, signal) })),
    [text, language],
  );
  return value?.text === text ? value.tokens : NONE;
}

export interface ColouredFile {
  lines: Lines;
  tokens: Token[];
}

const coloured = new LRUCache<string, ColouredFile>({
  maxSize: MAX_CACHED_CHARACTERS,
  sizeCalculation: ({ lines }) => lines.text.length + 1,
});

/** The whole file is parsed, since an excerpt alone does not show that it starts within a string or a comment. */
export function useColouredFile(repo: Repo | undefined, path: string, isWanted = true): ColouredFile | undefined {
  const key = `${repo && versionOf(repo)} ${path}`;
  const { value } = useLoaded(
    async (signal) => {
      if (!repo || !isWanted || coloured.has(key)) return coloured.get(key);
      const { text, language } = await indexedFile(repo, path);
      return queueWork(signal, async ({ tokensOf }) => {
        const file = coloured.get(key) ?? { lines: new Lines(text), tokens: await tokensOf(text, language, signal) };
        coloured.set(key, file);
        return file;
      });
    },
    [key, isWanted],
  );
  return coloured.get(key) ?? value;
}

/** Returns the tokens of an excerpt that starts on `line`, or none if the file no longer has that text there. */
export function tokensAt(file: ColouredFile | undefined, line: number, text: string): Token[] {
  if (!file || line > file.lines.count) return NONE;
  const start = file.lines.text.indexOf(text, file.lines.start(line - 1));
  if (start < 0 || start > file.lines.end(line - 1)) return NONE;
  return tokensBetween(file.tokens, start, start + text.length).map(({ from, to, className }) => ({
    from: from - start,
    to: to - start,
    className,
  }));
}
