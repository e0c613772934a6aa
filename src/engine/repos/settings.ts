/** What callers may pass in. Scripts are not type-checked, so it is checked here. */

import * as v from 'valibot';
import { TidemarkError } from '../../core/errors';
import { PROVIDERS, type RemoteModel } from '../../core/models/choice';
import type { RepoSettings } from '../api';
import type { SourceSpec } from '../storage/records';

export const REMOTE_OPTIONS = v.object({
  url: v.string(),
  ref: v.nullish(v.string()),
  root: v.nullish(v.string()),
  name: v.nullish(v.string()),
  token: v.nullish(v.string('it must be text')),
  rememberToken: v.nullish(v.boolean()),
});

const PATTERNS = v.exactOptional(v.array(v.string()));

const WHOLE = v.optional(v.pipe(v.number(), v.integer(), v.minValue(1)));
const NAMED = {
  name: v.pipe(v.string(), v.trim(), v.nonEmpty('it must be given')),
  url: v.optional(v.pipe(v.string(), v.url(), v.regex(/^https?:\/\/[^@?#]+$/, 'it must be a plain http or https URL'))),
};

export const MODEL = v.variant('provider', [
  v.object({ provider: v.literal('built-in') }),
  v.object({ provider: v.literal('onnx'), ...NAMED, embeds: v.picklist(['cards', 'chunks']) }),
  v.object({ provider: v.literal('model2vec'), ...NAMED }),
  v.object({
    provider: v.picklist(Object.keys(PROVIDERS) as RemoteModel['provider'][]),
    ...NAMED,
    key: v.optional(v.pipe(v.string('it must be text'), v.trim())),
    rememberKey: v.optional(v.boolean()),
    batchSize: WHOLE,
    dimensions: WHOLE,
  }),
]);

export const REPO_SETTINGS = v.strictObject({
  model: v.exactOptional(MODEL),
  autoUpdate: v.exactOptional(v.picklist(['off', 'default-branch', 'always'])),
  defaultBranch: v.exactOptional(v.pipe(v.string(), v.trim())),
  checkoutPath: v.exactOptional(v.string()),
  include: PATTERNS,
  exclude: PATTERNS,
  excludeAbove: PATTERNS,
  checkEveryMinutes: v.exactOptional(v.pipe(v.number(), v.gtValue(0))),
});

export const PREFERENCES = v.strictObject({
  gitProxy: v.exactOptional(
    v.pipe(v.string(), v.trim(), v.regex(/^(https?:\/\/\S+)?$/, 'it must be empty or start with https:// or http://')),
  ),
  cardsPaused: v.exactOptional(v.boolean()),
  urgentAfterCommits: v.exactOptional(v.pipe(v.number(), v.minValue(0))),
  exclude: PATTERNS,
});

export const SEARCH_OPTIONS = v.object({
  repoId: v.optional(v.string()),
  limit: v.optional(v.pipe(v.number(), v.minValue(0)), 50),
  mode: v.optional(v.picklist(['hybrid', 'keyword', 'meaning']), 'hybrid'),
  explain: v.optional(v.boolean(), false),
  without: v.optional(v.array(v.string()), []),
});

export function parsed<Schema extends v.GenericSchema>(schema: Schema, input: unknown): v.InferOutput<Schema> {
  const result = v.safeParse(schema, input);
  if (result.success) return result.output;
  const [issue] = result.issues;
  throw new TidemarkError('bad-argument', `Cannot use ${v.getDotPath(issue) ?? 'the argument'}: ${issue.message}.`);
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
