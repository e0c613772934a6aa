/** The schemas of the calls' arguments. Scripts are not type-checked, so every call is validated against these. */
import * as v from 'valibot';
import { TidemarkError } from '../core/errors';
import { CATALOGUE } from '../core/models/catalogue';
import { type ModelChoice, PROVIDERS, type RemoteModel } from '../core/models/choice';
import { tidyPath } from '../core/paths';
import type { LocalInput } from '../engine/ports';

/** JSON has no undefined, so null also stands for a value that is left out. */
export const optional = <Schema extends v.GenericSchema>(schema: Schema) =>
  v.pipe(
    v.nullish(schema),
    v.transform((value) => value ?? undefined),
  );

/** An argument that is an object of optional fields, and may itself be left out. */
export const options = <Entries extends v.ObjectEntries>(entries: Entries) =>
  v.nullish(
    v.object({ signal: optional(v.instance(AbortSignal)), ...entries }, 'The options must be an object.'),
    {} as never,
  );

/** `name` is how an error names the argument. */
export const text = (name: string) => v.string(`The ${name} must be text.`);

export const TEXT = optional(v.string());
export const FLAG = optional(v.boolean());
export const COUNT = v.pipe(v.number(), v.integer(), v.minValue(0));
export const LINE = v.message(v.pipe(COUNT, v.minValue(1)), 'A line must be a whole number, counted from 1.');
export const COLUMN = v.message(COUNT, 'A column must be a whole number, counted from 0.');
export const LINES = optional(v.strictTuple([LINE, LINE]));
export const PATTERNS = v.array(v.string());

/** Any value that is given is accepted, so that a wrong one fails as `unknown-repo`. */
export const REPO_ID = v.pipe(
  v.nonNullish(v.any(), 'The repo’s id is missing.') as v.GenericSchema<string>,
  v.transform(String),
);
export const PATH = text('path');
/** A path that is left out means the top of the repo. */
export const TIDY_PATH = v.pipe(v.nullish(PATH, ''), v.transform(tidyPath));
export const QUERY = v.nullish(text('query'), '');
/** Only `kind` is checked here. The source validates the rest. */
export const LOCAL_INPUT = v.custom<LocalInput>(
  (input) => Object.hasOwn(Object(input), 'kind'),
  'Give a folder, an upload or an archive.',
);
export const UPLOADED_FILES = v.message(
  v.pipe(
    v.custom<Iterable<File>>((files) => Symbol.iterator in Object(files)),
    v.transform((files) => [...files]),
    v.everyItem((file) => Boolean(file?.webkitRelativePath)),
  ),
  'Give the files of a folder input, which have a webkitRelativePath.',
);
export const LISTENER = v.function('The listener must be a function.');
export const INDEX_FILE = v.any() as v.GenericSchema<Blob>;

export const REMOTE = v.object({
  url: text('URL'),
  ref: TEXT,
  root: TEXT,
  name: TEXT,
  token: TEXT,
  rememberToken: FLAG,
});

const POSITIVE_INTEGER = v.optional(v.pipe(v.number(), v.integer(), v.minValue(1)));
const NAMED = {
  name: v.pipe(v.string(), v.trim(), v.nonEmpty()),
  url: v.optional(v.pipe(v.string(), v.url(), v.regex(/^https?:\/\/[^@?#]+$/))),
};

const CHOICE = v.variant('provider', [
  v.object({ provider: v.literal('built-in') }),
  v.object({ provider: v.literal('onnx'), ...NAMED, embeds: v.picklist(['cards', 'chunks']) }),
  v.object({ provider: v.literal('model2vec'), ...NAMED }),
  v.object({
    provider: v.picklist(Object.keys(PROVIDERS) as RemoteModel['provider'][]),
    ...NAMED,
    key: v.optional(v.pipe(v.string(), v.trim())),
    rememberKey: v.optional(v.boolean()),
    batchSize: POSITIVE_INTEGER,
    dimensions: POSITIVE_INTEGER,
  }),
]);

/** Models outside the catalogue read their pooling from their files. */
export const MODEL = v.pipe(
  CHOICE,
  v.transform(
    (model): ModelChoice =>
      model.provider === 'onnx' && !CATALOGUE[model.name] ? { ...model, pooling: 'from-files' } : model,
  ),
);

export const REPO_SETTINGS = v.strictObject({
  model: v.exactOptional(MODEL),
  autoUpdate: v.exactOptional(v.picklist(['off', 'default-branch', 'always'])),
  defaultBranch: v.exactOptional(v.pipe(v.string(), v.trim())),
  checkoutPath: v.exactOptional(v.string()),
  include: v.exactOptional(PATTERNS),
  exclude: v.exactOptional(PATTERNS),
  excludeAbove: v.exactOptional(PATTERNS),
  excludeByAgent: v.exactOptional(PATTERNS),
  addresses: v.exactOptional(PATTERNS),
  place: v.exactOptional(COUNT),
  checkEveryMinutes: v.exactOptional(v.pipe(v.number(), v.gtValue(0))),
});

export const PREFERENCES = v.strictObject({
  gitProxy: v.exactOptional(v.pipe(v.string(), v.trim(), v.regex(/^(https?:\/\/\S+)?$/))),
  trustedRelay: v.exactOptional(v.string()),
  cardsPaused: v.exactOptional(v.boolean()),
  urgentAfterCommits: v.exactOptional(v.pipe(v.number(), v.minValue(0))),
  exclude: v.exactOptional(PATTERNS),
});

export const CHOSEN_REPOS = { repoId: TEXT, repoIds: optional(v.array(v.string())), preferredRepoId: TEXT };

const SEARCH_FIELDS = {
  ...CHOSEN_REPOS,
  withRefs: FLAG,
  withHistory: FLAG,
  readAs: optional(v.picklist(['query', 'text'])),
  lineLimit: optional(COUNT),
  offset: v.optional(COUNT, 0),
  context: v.optional(v.pipe(COUNT, v.maxValue(100)), 0),
  countByFile: v.optional(v.boolean(), false),
  limit: v.optional(v.pipe(v.number(), v.minValue(0)), 50),
  mode: v.optional(v.picklist(['hybrid', 'keyword', 'meaning']), 'hybrid'),
  explain: v.optional(v.boolean(), false),
  weak: v.optional(v.boolean(), false),
  limitBy: v.optional(v.picklist(['hit', 'definition']), 'hit'),
  without: v.optional(v.array(v.string()), []),
};
export const SEARCH_OPTIONS = options(SEARCH_FIELDS);
export const CONTEXT_OPTIONS = options({ ...SEARCH_FIELDS, maxTokens: v.optional(COUNT, 6000) });

export const LOG_OPTIONS = options({
  path: TIDY_PATH,
  lines: LINES,
  limit: v.optional(v.pipe(v.number(), v.minValue(0), v.transform(Math.floor)), Number.POSITIVE_INFINITY),
  at: TEXT,
});

export const SIDES = { against: TEXT, head: TEXT, direct: FLAG };

/** The messages for the fields that people fill in, which use the names that the interface shows. */
const FIELD_MESSAGES = new Map([
  ['checkEveryMinutes', 'The minutes between checks must be a number above 0.'],
  ['urgentAfterCommits', 'The number of commits must be 0 or more.'],
  ['gitProxy', 'The git proxy must be empty, or a URL that starts with https:// or http://.'],
  ['url', 'A model’s URL must start with https:// or http://, and have no login, query or fragment.'],
  ['name', 'The name must be text, and a model needs one.'],
  ['batchSize', 'The batch size must be a whole number above 0.'],
  ['dimensions', 'The dimensions must be a whole number above 0.'],
  ['limit', 'The limit must be a number, 0 or more.'],
  ['offset', 'The offset must be a whole number, 0 or more.'],
  ['context', 'The lines of context must be a whole number from 0 to 100.'],
  ['lines', 'The lines must be a first and a last one, counted from 1.'],
  ['include', 'The patterns to include must be a list of texts.'],
  ['exclude', 'The patterns to exclude must be a list of texts.'],
]);
const NOUNS: Record<string, string> = {
  string: 'text',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
  strict_object: 'an object',
  Object: 'an object',
};

/** Turns a schema's `("a" | "b")` into `one of "a", "b"`. */
function inWords(expected: string): string {
  const choices = expected.match(/"[^"]*"/g);
  return choices ? `one of ${choices.join(', ')}` : expected;
}

export function parsed<Schema extends v.GenericSchema>(schema: Schema, input: unknown): v.InferOutput<Schema> {
  const result = v.safeParse(schema, input);
  if (result.success) return result.output;
  const [issue] = result.issues;
  const path = v.getDotPath(issue)?.replace(/\.\d+$/, '');
  const name = path?.split('.').at(-1) ?? '';
  const expected = issue.expected ?? '';
  const plain =
    expected === 'never'
      ? `There is no setting called “${name}”.`
      : `${path ? `The value of “${path}”` : 'The argument'} must be ${NOUNS[issue.type] ?? NOUNS[expected] ?? inWords(expected)}.`;
  const hasOwnMessage = !issue.message.startsWith('Invalid ');
  throw new TidemarkError('bad-argument', hasOwnMessage ? issue.message : (FIELD_MESSAGES.get(name) ?? plain));
}
