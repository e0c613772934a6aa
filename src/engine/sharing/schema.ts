/** What an index file holds. It comes from outside, so everything that a search relies on is checked on the way in. */
import * as v from 'valibot';
import { DEFINITION_KINDS } from '../../core/chunking/outline';
import { sum } from '../../core/collections';
import { LANGUAGES, type Language } from '../../core/languages';
import { tidyPath } from '../../core/paths';
import { CHUNK_COLUMNS, type ChunkColumn } from '../../core/segment/segment';

const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const id = v.pipe(v.string(), v.regex(/^[0-9a-f]{40}$/));
const path = v.pipe(
  v.string(),
  v.check((text) => text !== '' && !/^\/|\/\/|(^|\/)\.\.?(\/|$)/.test(text)),
);
const language = v.picklist(Object.keys(LANGUAGES) as Language[]);
const texts = v.array(v.string());
const ascending = (values: Uint32Array, last: number): boolean =>
  values.at(-1) === last && values.every((value, i) => i === 0 || values[i - 1] <= value);
const isRising = (list: Uint16Array): boolean => list.every((chunk, i) => i === 0 || list[i - 1] < chunk);

const skipReason = v.variant('kind', [
  v.object({ kind: v.literal('too-large'), bytes: count, limit: count }),
  v.object({ kind: v.literal('ignored'), rule: v.string(), from: v.string(), isSetting: v.optional(v.boolean()) }),
  v.object({ kind: v.literal('secret'), rule: v.string() }),
  v.object({ kind: v.literal('failed'), message: v.string() }),
  v.object({ kind: v.picklist(['hidden', 'binary', 'minified', 'lock-file', 'lfs-pointer', 'symlink', 'submodule']) }),
]);

const definition = v.object({
  name: v.string(),
  kind: v.picklist(DEFINITION_KINDS),
  line: count,
  startLine: count,
  endLine: count,
  container: v.optional(v.string()),
});

const links = v.object({
  imports: v.array(
    v.object({
      source: v.string(),
      names: v.array(v.tuple([v.string(), v.string()])),
      isTypeOnly: v.optional(v.boolean()),
      isDeferred: v.optional(v.boolean()),
    }),
  ),
  namespace: v.optional(v.string()),
});

export function indexFileSchema(arrays: ArrayBuffer) {
  const array = <T>(Type: { new (buffer: ArrayBuffer): T; BYTES_PER_ELEMENT: number }) =>
    v.pipe(
      v.tuple([count, count]),
      v.check(([offset, bytes]) => offset + bytes <= arrays.byteLength && bytes % Type.BYTES_PER_ELEMENT === 0),
      v.transform(([offset, bytes]) => new Type(arrays.slice(offset, offset + bytes))),
    );
  const words = array<Uint32Array>(Uint32Array);
  const doc = v.object({
    key: v.pipe(v.string(), v.regex(/^[0-9a-f]{40}:\w+$/)),
    language,
    chunkCount: count,
    summaryHash: count,
    caveat: v.optional(v.picklist(['not-utf8', 'not-parsed'])),
    crRuns: v.optional(v.array(count)),
    text: v.string(),
    summary: v.string(),
    definitions: v.array(definition),
    links: v.optional(links),
  });
  const matrix = v.pipe(
    v.object({
      width: v.pipe(count, v.minValue(16), v.multipleOf(16)),
      values: array<Int8Array>(Int8Array),
      scales: array<Float32Array>(Float32Array),
    }),
    v.check(({ width, values, scales }) => values.length === width * scales.length && scales.every(Number.isFinite)),
  );
  const segment = v.pipe(
    v.object({
      docs: v.array(doc),
      columns: v.object(
        Object.fromEntries(CHUNK_COLUMNS.map((name) => [name, words])) as Record<ChunkColumn, typeof words>,
      ),
      hashes: array<Float64Array>(Float64Array),
      postings: v.object({
        terms: v.string(),
        termStarts: words,
        listStarts: words,
        chunks: array<Uint16Array>(Uint16Array),
        counts: array<Uint8Array>(Uint8Array),
      }),
      vectors: v.optional(matrix),
    }),
    v.check(({ docs, columns, hashes: { length }, postings, vectors }) => {
      const { terms, termStarts, listStarts, chunks, counts } = postings;
      const lengths = [
        sum(docs.map(({ chunkCount }) => chunkCount)),
        vectors?.scales.length ?? length,
        ...Object.values(columns).map((column) => column.length),
      ];
      const isIndexSound =
        termStarts.length === listStarts.length &&
        ascending(termStarts, terms.length) &&
        ascending(listStarts, chunks.length);
      return (
        lengths.every((each) => each === length) &&
        isIndexSound &&
        counts.length === chunks.length &&
        chunks.every((chunk) => chunk < length) &&
        listStarts.every((start, i) => isRising(chunks.subarray(start, listStarts[i + 1])))
      );
    }, 'its parts do not fit together'),
  );
  return v.object({
    name: v.pipe(v.string(), v.maxLength(300)),
    remote: v.nullable(
      v.object({
        url: v.string(),
        ref: v.pipe(v.string(), v.regex(/^(refs\/\S+|[0-9a-f]{40})$/)),
        defaultBranch: v.nullable(v.string()),
      }),
    ),
    root: v.pipe(v.string(), v.transform(tidyPath)),
    include: texts,
    exclude: texts,
    lineage: v.optional(v.pipe(v.string(), v.maxLength(40))),
    scope: v.string(),
    commit: v.nullable(id),
    merkleRoot: id,
    builtAt: v.pipe(v.string(), v.isoTimestamp()),
    recipe: count,
    fingerprints: v.object({ chunks: v.string(), cards: v.string() }),
    files: v.array(v.object({ path, blob: id })),
    skipped: v.array(v.object({ path: v.string(), reason: skipReason, blob: v.optional(id) })),
    segments: v.array(segment),
    cards: v.optional(
      v.pipe(
        v.object({ keys: texts, vectors: matrix }),
        v.check(({ keys, vectors }) => keys.length === vectors.scales.length),
      ),
    ),
  });
}

export type IndexFile = v.InferOutput<ReturnType<typeof indexFileSchema>>;
