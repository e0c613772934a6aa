/** Detects renames as git does: first by identical content, then by file name, then by similarity. */
import { groupBy, sum } from '../collections';
import { fileName } from '../paths';
import type { FileChange, Texts } from './commit';

const MIN_SIMILARITY = { sameName: 0.75, any: 0.5 };
/** Git's own limit is 1,000 files on each side. */
const MOST_PAIRS = 1_000_000;
/** Up to this many files are downloaded in one request, before it is known whether all are needed. */
const MOST_PREFETCHED = 40;

type Unpaired<Content> = { change: FileChange<Content>; content: Content };

/** Splits the text at line ends and every 64 characters, and totals the length of each distinct piece. */
function fingerprintOf(text: string): { pieces: Map<string, number>; size: number } {
  const pieces = new Map<string, number>();
  for (const [piece] of text.matchAll(/[^\n]{64}|[^\n]*\n/g))
    pieces.set(piece, (pieces.get(piece) ?? 0) + piece.length);
  return { pieces, size: text.length };
}

function similarity(a: ReturnType<typeof fingerprintOf>, b: ReturnType<typeof fingerprintOf>): number {
  const size = Math.max(a.size, b.size);
  if (size === 0 || Math.min(a.size, b.size) < MIN_SIMILARITY.any * size) return 0;
  return sum([...a.pieces].map(([piece, length]) => Math.min(length, b.pieces.get(piece) ?? 0))) / size;
}

/** Merges each renamed pair into one change, at the added file's position. A binary file must be unchanged to pair. */
export async function withRenames<Content extends { id: string }>(
  changes: readonly FileChange<Content>[],
  texts: Texts<Content>,
): Promise<FileChange<Content>[]> {
  const alone = (side: 'before' | 'after', other: typeof side): Set<Unpaired<Content>> =>
    new Set(
      changes.flatMap((change) => {
        const content = change[side];
        return content && !change[other] ? { change, content } : [];
      }),
    );
  const [removed, added] = [alone('before', 'after'), alone('after', 'before')];
  const sources = new Map<FileChange<Content>, FileChange<Content>>();
  const pair = (from: Unpaired<Content>, to: Unpaired<Content>): void => {
    if (!removed.has(from) || !added.has(to)) return;
    removed.delete(from);
    added.delete(to);
    sources.set(to.change, from.change);
  };
  const nameOf = ({ change }: Unpaired<Content>): string => fileName(change.path);
  const pairSimilar = async (pairs: [Unpaired<Content>, Unpaired<Content>][], least: number): Promise<void> => {
    const sides = [...new Set(pairs.flat())];
    await texts.fetch(sides.map(({ content }) => content));
    const prints = new Map<Unpaired<Content>, ReturnType<typeof fingerprintOf>>();
    for (const side of sides) prints.set(side, fingerprintOf((await texts.read(side.content))?.text ?? ''));
    const printOf = (side: Unpaired<Content>) => prints.get(side) as ReturnType<typeof fingerprintOf>;
    const scored = pairs
      .map(([from, to]) => ({ from, to, score: similarity(printOf(from), printOf(to)) }))
      .filter(({ score }) => score >= least)
      .sort(
        (a, b) =>
          b.score - a.score || Number(nameOf(b.from) === nameOf(b.to)) - Number(nameOf(a.from) === nameOf(a.to)),
      );
    for (const { from, to } of scored) pair(from, to);
  };

  const byContent = groupBy(removed, ({ content }) => content.id);
  for (const to of added) {
    const same = byContent.get(to.content.id)?.filter((from) => removed.has(from)) ?? [];
    if (same.length > 0) pair(same.find((from) => nameOf(from) === nameOf(to)) ?? same[0], to);
  }
  if (removed.size > 0 && added.size > 0) {
    if (removed.size + added.size <= MOST_PREFETCHED)
      await texts.fetch([...removed, ...added].map(({ content }) => content));
    const oldNames = groupBy(removed, nameOf);
    await pairSimilar(
      [...groupBy(added, nameOf)].flatMap(([name, [to, ...others]]): [Unpaired<Content>, Unpaired<Content>][] => {
        const [from, ...rivals] = oldNames.get(name) ?? [];
        return from && others.length + rivals.length === 0 ? [[from, to]] : [];
      }),
      MIN_SIMILARITY.sameName,
    );
    if (removed.size * added.size <= MOST_PAIRS)
      await pairSimilar(
        [...added].flatMap((to) => [...removed].map((from): [Unpaired<Content>, Unpaired<Content>] => [from, to])),
        MIN_SIMILARITY.any,
      );
  }
  const renamed = new Set(sources.values());
  return changes.flatMap((change) => {
    const source = sources.get(change);
    return renamed.has(change) ? [] : source ? { ...change, oldPath: source.path, before: source.before } : change;
  });
}
