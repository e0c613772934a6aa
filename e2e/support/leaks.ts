/** Random histories and rules, in which every version of a file has a word of its own, and an oracle for which may be seen. */
import { dirname } from 'node:path';
import fc from 'fast-check';
import ignore from 'ignore';
import { unpackIndexFile } from '../../src/core/index-file';
import { TestRepo, tempFolder, writeFiles } from './git';

const CANARY = /zq[a-z]{6}/gi;
const ORDINARY = ['src/cart.js', 'src/hush/plan.js', 'hush/note.py', 'infra/prod.tfvars', 'infra/main.js', 'notes.md'];
const SECRET = ['.env', 'infra/terraform.tfstate', '.aws/credentials', 'node_modules/left/.npmrc'];
const KEY_FILE = 'deploy_key';
/** It comes and goes together with the ignore file beside it. */
const DOOMED = 'old/vault.js';
const UNTRACKED = 'scratch/try.js';
const ALWAYS_SHOWN = 'src/open.js';
export const PATHS = [...ORDINARY, ...SECRET, KEY_FILE, DOOMED, UNTRACKED, ALWAYS_SHOWN];

const PATTERNS = ['hush/', '*.tfvars', '/infra', 'src/*.js\n!open.js', '*.md', 'plan.js'];
/** The first two are files of the repo, the next three are settings, and the others belong to a client. */
const PLACES = [
  '.cursorignore',
  '.tidemarkignore',
  'exclude',
  'everywhere',
  'agent',
  'variable',
  '.contextignore',
  '.env',
];

const anyPath = fc.constantFrom(...ORDINARY, ...SECRET, KEY_FILE);
const anyEdit = fc.oneof(
  { arbitrary: fc.record({ write: anyPath }), weight: 3 },
  fc.record({ remove: anyPath }),
  fc.record({ move: anyPath, to: fc.constantFrom(...ORDINARY.slice(0, 4), '.env') }),
);
const anyCommit = fc.array(anyEdit, { minLength: 1, maxLength: 3 });

export const anyScenario = fc.record({
  before: fc.array(anyCommit, { maxLength: 2 }),
  branch: anyCommit,
  after: fc.array(anyCommit, { maxLength: 2 }),
  uncommitted: anyCommit,
  doomedIn: fc.constantFrom('a commit', 'the working tree'),
  rules: fc.dictionary(fc.constantFrom(...PLACES), fc.constantFrom(...PATTERNS), { minKeys: 1, maxKeys: 4 }),
});

const base64Line = (word) => `MIIEvQ7${word}`.padEnd(64, 'Ab3');
const pem = (word) => [
  '-----BEGIN OPENSSH PRIVATE KEY-----',
  base64Line(word),
  'Ag==',
  '-----END OPENSSH PRIVATE KEY-----',
];

export class LeakyRepo {
  source = new TestRepo();
  home = tempFolder('home');
  /** By word, every path at which its version has been. A key's word has none. */
  #paths = new Map();
  #now = new Map();
  #scenario;

  /** It stops at the state that is to be indexed first, when no rule has been set. */
  constructor(scenario) {
    this.#scenario = scenario;
    this.source.write({ 'old/.rooignore': 'vault.js\n' });
    this.#commit([...ORDINARY, ...SECRET, KEY_FILE, DOOMED, ALWAYS_SHOWN].map((write) => ({ write })));
    for (const edits of scenario.before) this.#commit(edits);
    const onMain = new Map(this.#now);
    this.source.git('checkout', '-qb', 'side');
    this.#commit(scenario.branch);
    this.source.git('checkout', '-q', 'main');
    this.#now = onMain;
  }

  /** Makes the later commits and edits, with the rules that are files. A remote has only what is committed. */
  moveOn({ hasWorkingTree }) {
    const { after, uncommitted, doomedIn, rules } = this.#scenario;
    const files = Object.entries(rules).filter(([place]) => /^\.(cursor|tidemark)/.test(place));
    if (doomedIn === 'a commit') this.source.write({ old: null });
    this.source.write(Object.fromEntries(files));
    for (const edits of [[{ write: ALWAYS_SHOWN }], ...after]) this.#commit(edits);
    writeFiles(this.home, {
      '.context/.contextignore': rules['.contextignore'] ?? '',
      '.context/.env': `CUSTOM_IGNORE_PATTERNS="${rules['.env']?.replace('\n', ',') ?? ''}"\n`,
      '.config/git/ignore': 'scratch/\n',
    });
    if (!hasWorkingTree) return;
    this.source.write({ old: null });
    this.#edit([...uncommitted, { write: UNTRACKED }]);
  }

  patterns(place) {
    return this.#scenario.rules[place]?.split('\n') ?? [];
  }

  get environment() {
    return { HOME: this.home, homedir: this.home, CUSTOM_IGNORE_PATTERNS: this.patterns('variable').join(',') };
  }

  get commits() {
    return this.source.git('rev-list', '--all').split('\n');
  }

  /** The words in `text`, by whether their files may be seen. */
  wordsIn(text) {
    const lists = Object.values(this.#scenario.rules).map((patterns) => ignore().add(patterns));
    const isLeftOut = (path) =>
      [...SECRET, DOOMED, UNTRACKED].includes(path) || lists.some((list) => list.ignores(path));
    const words = [...new Set(text.match(CANARY)?.map((word) => word.toLowerCase()))].filter((word) =>
      this.#paths.has(word),
    );
    const leaked = words.filter((word) => this.#paths.get(word).every(isLeftOut));
    return {
      leaked: leaked.map((word) => `${word} of ${this.#paths.get(word).join(', ') || 'a key'}`),
      shown: words.filter((word) => !leaked.includes(word)),
    };
  }

  #newWord(paths) {
    const letters = this.#paths.size.toString(20).padStart(3, '0');
    const word = `zq${[...letters].map((digit) => 'bcdfghjklmnpqrtvwxza'[Number.parseInt(digit, 20)]).join('')}ork`;
    this.#paths.set(word, paths);
    return word;
  }

  /** Every file has a name, a comment, an import and a call, so that it can reach any kind of answer. */
  #contentFor(path) {
    if (path === KEY_FILE) return { text: `${pem(this.#newWord([])).join('\n')}\n`, words: [] };
    const word = this.#newWord([path]);
    const key = pem(this.#newWord([])).map((line) => `  "${line}\\n" +`);
    const open = `${dirname(path).replace(/[^./]+/g, '..')}/src/open.js`;
    const lines = [
      `import { payload } from '${open}';`,
      `/** The payload of ${word}. */`,
      `export function ${word}() {`,
      `  return payload('${word}');`,
      '}',
      ...(path === ALWAYS_SHOWN ? ['export function payload(text) {', '  return text;', '}'] : []),
      'const signingKey =',
      ...key,
      '  "";',
    ];
    return { text: `${lines.join('\n')}\n`, words: [word] };
  }

  #edit(edits) {
    for (const { write, remove, move, to } of edits) {
      const content = write ? this.#contentFor(write) : this.#now.get(move);
      const [from, target] = [remove ?? move, write ?? to];
      if (from && this.#now.delete(from)) this.source.write({ [from]: null });
      if (!content) continue;
      this.#now.set(target, content);
      for (const word of content.words) this.#paths.get(word).push(target);
      this.source.write({ [target]: content.text });
    }
  }

  #commit(edits) {
    this.#edit(edits);
    this.source.commit({});
  }
}

/** None has a word of a file, since an answer may repeat its query. */
export const QUERIES = [
  'payload',
  'zq',
  'where is the signing key',
  '/zq\\w+/',
  '"payload" is:changed',
  '"payload" changed:side',
  '"payload" rev:side',
  'symbol:zq',
  'type:diff /zq\\w+/',
  'type:commit change',
  ...PATHS.map((path) => `like:${path}`),
];

/** An answer or a failure, with everything in it as text. */
export async function asText(answer) {
  if (answer instanceof Error) return answer.message;
  return JSON.stringify(answer instanceof Blob ? (await unpackIndexFile(answer)).content : answer) ?? '';
}
