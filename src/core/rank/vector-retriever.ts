/** The chunks that are closest to a query's vector. */
import type { ScannableMatrix, Vector } from '../vector/vectors';
import type { Corpus } from './corpus';
import { type Retriever, retrieverOver } from './retriever';
import type { Scratch } from './scratch';

/** The sign comparison shortlists this many times the wanted count. The benchmark `recall` measures the loss. */
const OVERSAMPLING = 30;
const FARTHEST = 4095;

/** There is one matrix for each part of the corpus, or undefined if the part has no vectors. */
type Matrices = readonly (ScannableMatrix | undefined)[];

export function allCosines(
  { parts, docOfChunk }: Corpus,
  matrices: Matrices,
  query: Vector,
  scratch: Scratch,
): Float32Array {
  const cosines = scratch.zeros(docOfChunk.length);
  for (const [i, { base }] of parts.entries()) matrices[i]?.cosines(query, cosines.subarray(base));
  return cosines;
}

/** Shortlists chunks by their vectors' sign bits, an eighth of the bytes, and computes cosines only for those. */
export function retrieverBySigns(corpus: Corpus, matrices: Matrices, query: Vector, scratch: Scratch): Retriever {
  const { parts, docOfChunk } = corpus;
  const scores = async (chunks: readonly number[]): Promise<number[]> => {
    const places = parts.map((): number[] => []);
    chunks.forEach((chunk, place) => {
      let part = 0;
      while (part + 1 < parts.length && parts[part + 1].base <= chunk) part++;
      places[part].push(place);
    });
    const found = chunks.map(() => 0);
    parts.forEach(({ base }, part) => {
      const rows = places[part].map((place) => chunks[place] - base);
      for (const [i, cosine] of matrices[part]?.cosinesOf(query, rows).entries() ?? []) found[places[part][i]] = cosine;
    });
    return found;
  };
  return {
    scores,
    async best(count, admits) {
      const distances = new Uint16Array(scratch.zeros(Math.ceil(docOfChunk.length / 2)).buffer, 0, docOfChunk.length);
      distances.fill(FARTHEST);
      for (const [i, { base }] of parts.entries()) matrices[i]?.signDistances(query, distances.subarray(base));
      const nearest = nearestAdmitted(distances, OVERSAMPLING * count, admits);
      const best = await retrieverOver(new Float32Array(await scores(nearest))).best(count, () => true);
      return new Map([...best].map(([place, cosine]) => [nearest[place], cosine]));
    },
  };
}

/** Finds the `count` nearest admitted chunks plus all ties, so that the result does not depend on storage order. */
function nearestAdmitted(distances: Uint16Array, count: number, admits: (chunk: number) => boolean): number[] {
  const histogram = new Uint32Array(FARTHEST + 1);
  for (let chunk = 0; chunk < distances.length; chunk++) histogram[distances[chunk]]++;
  const found: number[] = [];
  // A filter or dead chunks can leave too few, and then the radius grows.
  for (let [from, to, within, wanted] = [0, 0, 0, 1.1 * count]; found.length < count && from < FARTHEST; wanted *= 4) {
    while (to < FARTHEST && within < wanted) within += histogram[to++];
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
