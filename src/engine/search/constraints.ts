/** Applies a query's clauses to the files of a corpus. */
import { inGroupsOf } from '../../core/collections';
import { hasCode } from '../../core/errors';
import { FIELD } from '../../core/keyword/postings';
import { languageNamed } from '../../core/languages';
import { extensionTest, languageTest, pathTest } from '../../core/query/filters';
import { type LineMatches, MATCH_FIELDS, matchLines, type Pattern } from '../../core/query/pattern';
import type { Condition, Query } from '../../core/query/query';
import { lastName } from '../../core/query/words';
import type { Corpus, CorpusDoc, CorpusFile } from '../../core/rank/corpus';
import { definers } from '../../core/rank/keyword-evidence';
import type { Admitted } from '../../core/rank/rank';
import type { SearchPorts } from '../ports';
import type { RepoRecord } from '../storage/records';
import type { Library } from './library';
import { repoMeets } from './scope';

const DOCS_PER_BATCH = 4000;
/** For each batch. With the time to start a worker, a runaway regex is stopped within two seconds. */
const REGEX_BUDGET_MS = 1400;
const LINES_COUNTED = 20_000;

export interface Constrained {
  admitted: Admitted;
  /** The lines that the query's phrases and regexes match. */
  lines: Map<CorpusDoc, LineMatches[]>;
  /** Why some files were not looked at. */
  stopped?: 'enough' | 'too-slow';
}

interface Setting {
  corpus: Corpus;
  repos: readonly RepoRecord[];
  library: Library;
  regexRunner: SearchPorts['regexRunner'];
}

type FileTest = (file: CorpusFile) => boolean;

export async function constrain(setting: Setting, query: Query, limit: number): Promise<Constrained> {
  const { corpus } = setting;
  const conditions = query.clauses.flat();
  const tests = new Map<Condition, FileTest>();
  const defining = new Map<Condition, Map<number, number>>();
  for (const condition of conditions) {
    if (condition.name === 'symbol') defining.set(condition, chunksDefining(corpus, condition.value));
    if (condition.name !== 'text') tests.set(condition, await testFor(setting, condition, defining.get(condition)));
  }
  // A text condition that has not been run yet may still be met.
  const passes = (file: CorpusFile): boolean =>
    query.clauses.every((clause) => clause.some((condition) => tests.get(condition)?.(file) ?? true));

  const textual = conditions.filter((condition) => condition.name === 'text');
  const lines: Constrained['lines'] = new Map();
  const admitted: Admitted = { files: new Uint8Array(corpus.files.length) };
  let stopped: Constrained['stopped'];
  if (conditions.length === 0) admitted.files.fill(1);
  else if (textual.length === 0) for (const file of corpus.files) admitted.files[file.index] = Number(passes(file));
  else {
    const docs = corpus.docs.filter(({ files }) => files.some(passes));
    const found = new Map<CorpusDoc, LineMatches[]>();
    textual.forEach((condition, i) => {
      tests.set(condition, ({ content }) => Boolean(found.get(content)?.[i].length) !== condition.negated);
    });
    let counted = 0;
    for (const batch of inGroupsOf(DOCS_PER_BATCH, docs)) {
      const matches =
        counted > Math.max(limit, LINES_COUNTED)
          ? 'enough'
          : await run(
              setting,
              batch,
              textual.map(({ pattern }) => pattern),
            );
      if (typeof matches === 'string') {
        stopped = matches;
        break;
      }
      batch.forEach((doc, i) => {
        found.set(doc, matches[i]);
        const sought = matches[i].filter((list, n) => list.length > 0 && !textual[n].negated);
        for (const file of doc.files.filter(passes)) {
          admitted.files[file.index] = 1;
          lines.set(doc, sought);
          counted += (sought[0]?.length ?? 0) / MATCH_FIELDS;
        }
      });
    }
  }

  const wanted = [...defining].filter(([{ negated }]) => !negated).map(([, chunks]) => chunks);
  if (wanted.length > 0) admitted.chunk = (chunk) => wanted.some((chunks) => chunks.has(chunk));
  return { admitted, lines, stopped };
}

async function run(
  { library, regexRunner }: Setting,
  docs: CorpusDoc[],
  patterns: Pattern[],
): Promise<LineMatches[][] | 'too-slow'> {
  const texts = (await library.texts(docs.map(({ doc }) => doc.key))).map(({ text }) => text);
  if (patterns.every(({ isLiteral }) => isLiteral)) return matchLines(texts, patterns);
  try {
    return await regexRunner(texts, patterns, REGEX_BUDGET_MS);
  } catch (error) {
    if (hasCode(error, 'worker-crashed')) return 'too-slow';
    throw error;
  }
}

/** The name itself where something has it, else every name that contains it. */
function chunksDefining(corpus: Corpus, typed: string): Map<number, number> {
  const name = lastName(typed);
  const exactly = definers(corpus, [name]);
  if (exactly.size > 0 || name === '') return exactly;
  const names = [...corpus.termsStartingWith(FIELD.symbols).keys()]
    .sort()
    .map((term) => term.slice(FIELD.symbols.length));
  return definers(
    corpus,
    names.filter((known) => known.includes(name)),
  );
}

async function testFor(
  { corpus, repos, library }: Setting,
  condition: Condition & { value: string },
  defining: Map<number, number> | undefined,
): Promise<FileTest> {
  const { name, value, negated } = condition;
  const when =
    <T>(test: (subject: T) => boolean, of: (file: CorpusFile) => T): FileTest =>
    (file) =>
      test(of(file)) !== negated;
  if (name === 'path') return when(pathTest(value), ({ path }) => path);
  if (name === 'ext') return when(extensionTest(value), ({ path }) => path);
  // A notebook has the language of its code.
  if (name === 'lang' && languageNamed(value) === 'notebook') return when(extensionTest('ipynb'), ({ path }) => path);
  if (name === 'lang') return when(languageTest(value), ({ content }) => content.doc.language);
  if (defining) {
    const docs = new Set([...defining.keys()].map((chunk) => corpus.docOfChunk[chunk]));
    return when(
      (doc: number) => docs.has(doc),
      ({ content }) => content.index,
    );
  }
  if (name === 'is' && value.toLowerCase() === 'changed') {
    const changed = new Map(
      await Promise.all(repos.map(async (repo) => [repo.id, await library.changedPaths(repo)] as const)),
    );
    return ({ repoId, path }) => Boolean(changed.get(repoId)?.has(path)) !== negated;
  }
  if (name === 'is') return ({ role }) => (role === value.toLowerCase()) !== negated;
  const meeting = new Set(repos.filter((repo) => repoMeets(repo, condition, repos)).map(({ id }) => id));
  return ({ repoId }) => meeting.has(repoId);
}
