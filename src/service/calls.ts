/**
 * Every call of the service, declared once. Its types, its validation, its dispatch and what a team's server allows all
 * follow from this table. A call is answered by the function of its name in the part that it runs in.
 */
import * as v from 'valibot';
import {
  CHOSEN_REPOS,
  COLUMN,
  CONTEXT_OPTIONS,
  COUNT,
  FLAG,
  INDEX_FILE,
  LINE,
  LINES,
  LOCAL_INPUT,
  LOG_OPTIONS,
  MODEL,
  optional,
  options,
  PATH,
  PATTERNS,
  PREFERENCES,
  QUERY,
  REMOTE,
  REPO_ID,
  REPO_SETTINGS,
  SEARCH_OPTIONS,
  SIDES,
  TEXT,
  TIDY_PATH,
  text,
} from './arguments';

/** The functions are in `engine/handlers`, `engine/search/handlers.ts` with `engine/graph/handlers.ts`, and `service/handlers.ts`. */
type Part = 'engine' | 'searcher' | 'service';

const callDeclarer =
  (onlyReads: boolean) =>
  <RunsIn extends Part, Args extends v.GenericSchema[]>(runsIn: RunsIn, ...args: Args) => ({ runsIn, args, onlyReads });

/** Declares a call that only reads the repos that are there. A team's clients may make it. */
const reads = callDeclarer(true);
/** Declares a call that changes something, takes a URL, or tells of secrets or of places on disk. */
const writes = callDeclarer(false);

const ABORTABLE = options({});
const REPLACING = { replace: FLAG, ask: FLAG, into: TEXT };

export const CALLS = {
  addRemote: writes('service', REMOTE),
  /** Adds the repo that a URL means now, under the name `address`. A repo that had that name loses it. */
  addByAddress: writes('service', REMOTE, text('address'), optional(REPO_SETTINGS)),
  addLocal: writes('service', LOCAL_INPUT, options({ ...REPLACING, settings: optional(REPO_SETTINGS) })),
  addRef: writes('engine', REPO_ID, text('ref')),
  addSample: writes('engine'),
  refMeantBy: writes('engine', REMOTE),
  repos: reads('service'),
  repoChanges: reads('service', TEXT),
  settled: reads('service', REPO_ID, options({ fully: FLAG, defersTextStage: FLAG })),
  configure: writes('service', REPO_ID, REPO_SETTINGS),
  remove: writes('engine', REPO_ID),
  storedBytes: reads('engine', REPO_ID),
  folderLocation: writes('engine', REPO_ID),

  check: writes('engine', REPO_ID, options({ onlyReports: FLAG })),
  catchUp: writes('engine', REPO_ID),
  searchable: writes('service', REPO_ID, options({ isNew: FLAG, patienceMs: optional(COUNT) })),
  update: writes('engine', REPO_ID),
  rebuild: writes('engine', REPO_ID),
  verify: writes('engine', REPO_ID),
  cancel: writes('engine', REPO_ID),
  builds: reads('engine', REPO_ID),
  missing: reads('engine', REPO_ID),
  start: writes('engine'),
  watch: writes('engine', REPO_ID),
  checkSoon: writes('engine'),

  setToken: writes('engine', REPO_ID, v.nullable(text('token')), options({ remember: FLAG })),
  secrets: writes('engine'),
  forgetSecret: writes('engine', text('id')),
  modelCost: writes('engine', REPO_ID, MODEL),
  testModel: writes('engine', MODEL),
  bringModel: writes('service', MODEL, optional(PATTERNS)),
  preferences: reads('engine'),
  setPreferences: writes('engine', PREFERENCES),
  exportIndex: reads('engine', REPO_ID),
  importIndex: writes('engine', INDEX_FILE, options(REPLACING)),

  search: reads('service', QUERY, SEARCH_OPTIONS),
  contextFor: reads('service', QUERY, CONTEXT_OPTIONS),
  prepare: reads('searcher', TEXT, options({ readsAhead: FLAG, waitsForModels: FLAG })),
  files: reads('engine', REPO_ID),
  readFile: reads('searcher', REPO_ID, PATH),
  outline: reads('searcher', REPO_ID, TIDY_PATH),
  findInText: reads('searcher', QUERY, text('text to search')),

  symbol: reads('searcher', REPO_ID, text('name'), options({ path: TIDY_PATH, line: optional(LINE) })),
  findSymbols: reads('searcher', text('name'), options(CHOSEN_REPOS)),
  definitionAt: reads('searcher', REPO_ID, PATH, LINE, COLUMN),
  neighbourhood: reads('searcher', REPO_ID, PATH, optional(LINE), options({ name: TEXT, depth: optional(COUNT) })),
  callPath: reads('searcher', REPO_ID, text('first name'), text('second name'), ABORTABLE),
  folderMap: reads('searcher', REPO_ID, TIDY_PATH, ABORTABLE),
  overview: reads('searcher', REPO_ID, ABORTABLE),
  exportGraph: reads('searcher', REPO_ID, ABORTABLE),
  changes: reads('service', REPO_ID, options(SIDES)),
  review: reads('service', REPO_ID, options({ branch: TEXT })),

  compare: reads('engine', REPO_ID, options(SIDES)),
  diff: reads('engine', REPO_ID, PATH, options({ ...SIDES, oldPath: TEXT })),
  history: reads('engine', REPO_ID, LOG_OPTIONS),
  blame: reads('engine', REPO_ID, PATH, options({ at: TEXT })),
  textAt: reads('engine', REPO_ID, PATH, v.nullish(text('revision'), ''), ABORTABLE),
  follow: reads('engine', REPO_ID, PATH, options({ at: v.optional(v.string(), ''), lines: LINES })),
  refs: reads('engine', REPO_ID, ABORTABLE),
  refsAt: writes('engine', REMOTE),
  holdsHistory: reads('engine', REPO_ID),
  deepenHistory: reads('engine', REPO_ID, options({ at: TEXT })),
  cancelHistory: writes('engine', REPO_ID),
};

export type CallName = keyof typeof CALLS;
