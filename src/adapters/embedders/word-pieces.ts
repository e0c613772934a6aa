/** BERT's tokenizer for single lower-case words. The library's own is too slow to load in every worker. */

const ASCII = /^[a-z]*$/;
const IDEOGRAPH = /([\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff])/;

/** `vocabulary` is indexed by token id. A word that cannot be split into known pieces gives no ids. */
export function wordPieces(vocabulary: readonly string[]): (word: string) => number[] {
  const ids = new Map<string, number>();
  for (let id = 0; id < vocabulary.length; id++) ids.set(vocabulary[id], id);

  const longestFirst = (word: string): number[] => {
    const pieces: number[] = [];
    for (let start = 0, end = word.length; start < word.length; end--) {
      if (end === start) return [];
      const id = ids.get((start > 0 ? '##' : '') + word.slice(start, end));
      if (id === undefined) continue;
      pieces.push(id);
      [start, end] = [end, word.length + 1];
    }
    return pieces;
  };
  const withoutAccents = (part: string): string => part.normalize('NFD').replace(/\p{Mn}/gu, '');
  return (word) =>
    ASCII.test(word) || ids.has(word)
      ? longestFirst(word)
      : word.split(IDEOGRAPH).map(withoutAccents).flatMap(longestFirst);
}
