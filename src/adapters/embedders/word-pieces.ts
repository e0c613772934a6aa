/** BERT's tokenizer for single lower-case words. The library's own is too slow to load in every worker. */

const ASCII = /^[a-z]*$/;
const IDEOGRAPH = /([\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff])/;

/** `vocabulary` is indexed by token id. A word that cannot be split into known pieces gives no ids. */
export function wordPieces(vocabulary: readonly string[]): (word: string) => number[] {
  /** The pieces that start a word, and those that continue one. */
  const [ids, laterIds] = [new Map<string, number>(), new Map<string, number>()];
  const longest = [0, 0];
  vocabulary.forEach((piece, id) => {
    const isLater = piece.startsWith('##');
    const text = isLater ? piece.slice(2) : piece;
    (isLater ? laterIds : ids).set(text, id);
    longest[Number(isLater)] = Math.max(longest[Number(isLater)], text.length);
  });

  const longestFirst = (word: string): number[] => {
    const pieces: number[] = [];
    for (let start = 0, end = Math.min(word.length, longest[0]); start < word.length; end--) {
      if (end === start) return [];
      const id = (start > 0 ? laterIds : ids).get(word.slice(start, end));
      if (id === undefined) continue;
      pieces.push(id);
      start = end;
      end = Math.min(word.length, start + longest[1]) + 1;
    }
    return pieces;
  };
  const withoutAccents = (part: string): string => part.normalize('NFD').replace(/\p{Mn}/gu, '');
  return (word) =>
    ASCII.test(word) || ids.has(word)
      ? longestFirst(word)
      : word.split(IDEOGRAPH).map(withoutAccents).flatMap(longestFirst);
}
