/** The built-in model's vectors of chunks. A large corpus keeps only their sketches in memory. */
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { shared } from '../../core/async';
import type { SegmentId } from '../../core/segment/segment';
import { type AnyMatrix, bytesOfMatrix, type Scanner, type Sketch } from '../../core/vector/scanner';
import type { OpenSegment } from '../../core/view/open-segment';
import type { SearchPorts } from '../ports';
import { readAsStored, vectorsKey } from '../storage/segment-files';

const WHOLE_KEPT = { bytes: 256 * 2 ** 20, ms: 5 * 60_000 };

type Stored = Awaited<ReturnType<typeof readAsStored>>;

/** Its methods give undefined for a segment whose vectors are not stored. */
export class ChunkVectors {
  readonly #ports: Pick<SearchPorts, 'store' | 'fingerprints'>;
  readonly #whole = new LRUCache<SegmentId, NonNullable<Stored>>({
    maxSize: WHOLE_KEPT.bytes,
    sizeCalculation: (matrix) => 1 + bytesOfMatrix(matrix),
    ttl: WHOLE_KEPT.ms,
    ttlAutopurge: true,
    updateAgeOnGet: true,
  });
  readonly #reading = new Map<SegmentId, Promise<Stored>>();
  /** Few are read at a time, since each is in memory whole until its sketch is made. */
  readonly #reads = pLimit(4);

  constructor(ports: Pick<SearchPorts, 'store' | 'fingerprints'>) {
    this.#ports = ports;
  }

  async whole({ segment: { id } }: OpenSegment): Promise<AnyMatrix | undefined> {
    const matrix = await this.#read(id);
    if (matrix) this.#whole.set(id, matrix);
    return matrix;
  }

  async sketch({ segment, matrices }: OpenSegment, scanner: Scanner): Promise<Sketch | undefined> {
    const matrix = !matrices.has('sketch') && (await this.#read(segment.id));
    if (matrix && !matrices.has('sketch')) matrices.set('sketch', scanner.sketch(matrix));
    return matrices.get('sketch') as Sketch | undefined;
  }

  drop(id: SegmentId): void {
    this.#whole.delete(id);
  }

  #read(id: SegmentId): Stored | Promise<Stored> {
    const { store, fingerprints } = this.#ports;
    const read = (): Promise<Stored> => readAsStored(store, vectorsKey(fingerprints.chunks, id));
    return (
      this.#whole.get(id) ?? shared(this.#reading, id, () => this.#reads(read).finally(() => this.#reading.delete(id)))
    );
  }
}
