/** The chunks that are closest to a query's vector. */
import { groupBy } from '../collections';
import { type AnyMatrix, type Scanner, type Sketch, someRows } from '../vector/scanner';
import type { Vector } from '../vector/vectors';
import type { Corpus, CorpusPart } from './corpus';
import type { Retriever, Shortlist } from './retriever';

/** The sign comparison shortlists this many times the wanted count. The benchmark `recall` measures the loss. */
const OVERSAMPLING = 30;
const FARTHEST = 4095;
/** The first radius is estimated from a sample of the distances. */
const SAMPLE_STEP = 13;

export interface VectorQuery<Kind extends AnyMatrix = AnyMatrix> {
  corpus: Corpus;
  scanner: Scanner;
  vector: Vector;
  /** Gives undefined for a part that has no vectors. */
  matrixOf(part: CorpusPart): Promise<Kind | undefined>;
}

export async function allCosines({ corpus, scanner, vector, matrixOf }: VectorQuery): Promise<Float32Array> {
  const cosines = new Float32Array(corpus.size.chunks);
  const scan = async (part: CorpusPart): Promise<void> => {
    const matrix = await matrixOf(part);
    if (matrix) scanner.cosines(matrix, vector, cosines.subarray(part.base));
  };
  await Promise.all(corpus.parts.map(scan));
  return cosines;
}

/** Only the parts that have one of the chunks are read. */
export function someCosines({ corpus, scanner, vector, matrixOf }: VectorQuery): Retriever['scores'] {
  return async (chunks) => {
    const found = chunks.map(() => 0);
    const score = async ([part, places]: [CorpusPart, number[]]): Promise<void> => {
      const [matrix, rows] = [await matrixOf(part), places.map((place) => chunks[place] - part.base)];
      if (matrix)
        for (const [i, cosine] of scanner.cosines(someRows(matrix, rows), vector).entries()) found[places[i]] = cosine;
    };
    await Promise.all([...groupBy(chunks.keys(), (place) => corpus.partOfChunk(chunks[place]))].map(score));
    return found;
  };
}

/** Scans at once, so that this overlaps with the reading of a search's keywords. */
export async function shortlistBySigns({ corpus, scanner, vector, matrixOf }: VectorQuery<Sketch>): Promise<Shortlist> {
  const distances = new Uint16Array(corpus.size.chunks).fill(FARTHEST);
  const scan = async (part: CorpusPart): Promise<void> => {
    const sketch = await matrixOf(part);
    if (sketch) scanner.signDistances(sketch, vector, distances.subarray(part.base));
  };
  await Promise.all(corpus.parts.map(scan));
  return async (count, admits) => nearestAdmitted(distances, OVERSAMPLING * count, admits);
}

/** Finds the `count` nearest admitted chunks plus all ties, so that the result does not depend on storage order. */
function nearestAdmitted(distances: Uint16Array, count: number, admits: (chunk: number) => boolean): number[] {
  const histogram = new Uint32Array(FARTHEST + 1);
  for (let chunk = 0; chunk < distances.length; chunk += SAMPLE_STEP) histogram[distances[chunk]] += SAMPLE_STEP;
  const found: number[] = [];
  // A filter or dead chunks can leave too few, and then the radius grows.
  for (let [from, to, within, wanted] = [0, 0, 0, 1.3 * count]; found.length < count && from < FARTHEST; wanted *= 4) {
    while (to < FARTHEST && (within < wanted || to === from)) within += histogram[to++];
    collect(distances, from, to, admits, found);
    from = to;
  }
  const radius = new Uint16Array(found.map((chunk) => distances[chunk])).sort()[count - 1] ?? FARTHEST;
  return found.filter((chunk) => distances[chunk] <= radius);
}

function collect(
  distances: Uint16Array,
  from: number,
  to: number,
  admits: (chunk: number) => boolean,
  found: number[],
): void {
  for (let chunk = 0; chunk < distances.length; chunk++)
    if (distances[chunk] < to && distances[chunk] >= from && admits(chunk)) found.push(chunk);
}
