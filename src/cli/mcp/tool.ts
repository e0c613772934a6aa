/** Defines MCP tools and their entries in a server's tool list. Unknown arguments are ignored. */
import type { CallToolResult, StandardSchemaWithJSON, ToolAnnotations } from '@modelcontextprotocol/server';
import { toJsonSchema } from '@valibot/to-json-schema';
import * as v from 'valibot';
import { type Failure, toFailure } from '../../core/errors';
import { printable } from '../../core/wording';
import type { CatchUpOptions } from '../codebase';
import type { QueryContext } from '../session';
import type { Budget } from '../text/budget';

/** These schema keywords are left out of the tool list to save the agent's tokens. They still apply. */
const OMITTED_KEYWORDS = new Set(['$schema', 'minimum', 'maximum', 'default']);

export interface ToolInput {
  path?: string;
  paths?: string[];
  file?: string;
  maxTokens: number;
}

export function namedPaths({ path, paths = [] }: Pick<ToolInput, 'path' | 'paths'>): string[] {
  return [path ?? '', ...paths].filter(Boolean);
}

export interface Call {
  /** Prefixes the result of `answer` with the repos' freshness. With `coversAll`, every repo is included. */
  answer(
    input: ToolInput,
    answer: (asked: QueryContext, budget: Budget) => Promise<string>,
    options?: CatchUpOptions & { coversAll?: boolean },
  ): Promise<string>;
}

export interface Tool<Given = Call> {
  description: string;
  input: v.ObjectSchema<v.ObjectEntries, undefined>;
  /** A tool without annotations is listed as read-only. */
  annotations?: ToolAnnotations;
  run(input: never, call: Given): Promise<string>;
}

export function tool<Entries extends v.ObjectEntries, Given = Call>(
  description: string,
  entries: Entries,
  run: (input: v.InferOutput<v.ObjectSchema<Entries, undefined>>, call: Given) => Promise<string>,
  annotations?: ToolAnnotations,
): Tool<Given> {
  return { description, input: v.object(entries), run, annotations };
}

export function listing({ description, input, annotations = { readOnlyHint: true } }: Tool<never>): {
  description: string;
  annotations: ToolAnnotations;
  inputSchema: StandardSchemaWithJSON;
} {
  const text = JSON.stringify(toJsonSchema(input), (key, value) =>
    OMITTED_KEYWORDS.has(key) || (key === 'required' && value.length === 0) ? undefined : value,
  );
  const listed = (): Record<string, unknown> => JSON.parse(text);
  return {
    description,
    annotations,
    inputSchema: { '~standard': { ...input['~standard'], jsonSchema: { input: listed, output: listed } } },
  };
}

export async function resultOf(
  run: () => Promise<string>,
  advice: (failure: Failure) => string = () => '',
): Promise<CallToolResult> {
  try {
    return { content: [{ type: 'text', text: await run() }] };
  } catch (error) {
    const failure = toFailure(error);
    return { isError: true, content: [{ type: 'text', text: printable(failure.message) + advice(failure) }] };
  }
}

export const QUERY_HELP =
  'Queries: words rank by meaning and name. "a phrase" and /a regex/ give every matching line, in any letter case unless case:yes. Filters: path:, lang:, ext:, symbol:, is:test, is:doc, is:changed, changed:BRANCH. - negates; OR and (brackets) combine.';
