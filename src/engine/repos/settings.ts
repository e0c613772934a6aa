/** What callers may pass in. Scripts are not type-checked, so it is checked here. */

import * as v from 'valibot';
import { TidemarkError } from '../../core/errors';
import { CATALOGUE } from '../../core/models/catalogue';
import { type ModelChoice, PROVIDERS, type RemoteModel } from '../../core/models/choice';
import type { RepoSettings } from '../api';
import type { SourceSpec } from '../storage/records';

export const REMOTE_OPTIONS = v.object({
  url: v.string(),
  ref: v.nullish(v.string()),
  root: v.nullish(v.string()),
  name: v.nullish(v.string()),
  token: v.nullish(v.string()),
  rememberToken: v.nullish(v.boolean()),
});

const PATTERNS = v.exactOptional(v.array(v.string()));

const WHOLE = v.optional(v.pipe(v.number(), v.integer(), v.minValue(1)));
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
    batchSize: WHOLE,
    dimensions: WHOLE,
  }),
]);

/** The catalogue gives its own models' pooling. */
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
  include: PATTERNS,
  exclude: PATTERNS,
  excludeAbove: PATTERNS,
  excludeByAgent: PATTERNS,
  addresses: PATTERNS,
  place: v.exactOptional(v.pipe(v.number(), v.integer(), v.minValue(0))),
  checkEveryMinutes: v.exactOptional(v.pipe(v.number(), v.gtValue(0))),
});

export const PREFERENCES = v.strictObject({
  gitProxy: v.exactOptional(v.pipe(v.string(), v.trim(), v.regex(/^(https?:\/\/\S+)?$/))),
  trustedRelay: v.exactOptional(v.string()),
  cardsPaused: v.exactOptional(v.boolean()),
  urgentAfterCommits: v.exactOptional(v.pipe(v.number(), v.minValue(0))),
  exclude: PATTERNS,
});

const whole = (least: number) => v.nullish(v.pipe(v.number(), v.integer(), v.minValue(least)));
const COUNT = v.pipe(v.number(), v.integer(), v.minValue(0));

export const SEARCH_OPTIONS = v.object({
  repoId: v.optional(v.string()),
  repoIds: v.optional(v.array(v.string())),
  preferredRepoId: v.optional(v.string()),
  lineLimit: v.optional(COUNT),
  offset: v.optional(COUNT, 0),
  context: v.optional(v.pipe(COUNT, v.maxValue(100)), 0),
  countByFile: v.optional(v.boolean(), false),
  signal: v.optional(v.instance(AbortSignal)),
  limit: v.optional(v.pipe(v.number(), v.minValue(0)), 50),
  mode: v.optional(v.picklist(['hybrid', 'keyword', 'meaning']), 'hybrid'),
  explain: v.optional(v.boolean(), false),
  weak: v.optional(v.boolean(), false),
  limitBy: v.optional(v.picklist(['hit', 'definition']), 'hit'),
  without: v.optional(v.array(v.string()), []),
});

/** The arguments of any question to the graph. */
export const GRAPH_ARGUMENTS = v.object({
  line: whole(1),
  depth: whole(0),
  name: v.nullish(v.string()),
  path: v.nullish(v.string()),
  folder: v.nullish(v.string(), ''),
  signal: v.nullish(v.instance(AbortSignal)),
});

const TEXT = v.optional(v.string());
const LINE = v.pipe(v.number(), v.integer(), v.minValue(1));

/** The arguments of any question to a history. */
export const HISTORY_ARGUMENTS = v.object({
  path: TEXT,
  oldPath: TEXT,
  lines: v.optional(v.strictTuple([LINE, LINE])),
  limit: v.optional(v.pipe(v.number(), v.minValue(0), v.transform(Math.floor))),
  at: TEXT,
  against: TEXT,
  head: TEXT,
  direct: v.optional(v.boolean()),
  signal: v.optional(v.instance(AbortSignal)),
});

/** For the fields that people fill in, by the names that they know them by. */
const DEMANDS = new Map([
  ['checkEveryMinutes', 'The minutes between checks must be a number above 0.'],
  ['urgentAfterCommits', 'The number of commits must be 0 or more.'],
  ['gitProxy', 'The git proxy must be empty, or a URL that starts with https:// or http://.'],
  ['url', 'The URL must start with https:// or http://. A model’s may have no login, query or fragment.'],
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
};

export function parsed<Schema extends v.GenericSchema>(schema: Schema, input: unknown): v.InferOutput<Schema> {
  const result = v.safeParse(schema, input);
  if (result.success) return result.output;
  const [issue] = result.issues;
  const path = v.getDotPath(issue)?.replace(/\.\d+$/, '');
  const name = path?.split('.').at(-1) ?? '';
  const plain =
    issue.expected === 'never'
      ? `There is no setting called “${name}”.`
      : `${path ? `The value of “${path}”` : 'The argument'} must be ${NOUNS[issue.type] ?? issue.expected}.`;
  throw new TidemarkError('bad-argument', DEMANDS.get(name) ?? plain);
}

export function defaultSettings({ kind }: SourceSpec): RepoSettings {
  return {
    autoUpdate: kind === 'folder' ? 'always' : 'off',
    checkEveryMinutes: 5,
    include: [],
    exclude: [],
    model: { provider: 'built-in' },
  };
}
