/** The graph against two oracles: Universal Ctags for definitions, and the TypeScript compiler for go-to-definition. */
import { execFileSync } from 'node:child_process';
import { basename, join, relative, resolve } from 'node:path';
import { ts } from '@ts-morph/common';
import { groupBy } from '../../src/core/collections';
import { referencesIn } from '../../src/core/graph/links';
import { parser, startEngine } from '../support/engine';
import { runGit, tempFolder } from '../support/git';
import { report } from './session';

const CTAGS_LANGUAGES = 'C,C++,C#,Go,Java,Kotlin,PHP,Python,Ruby,Rust,JavaScript,TypeScript';
const KINDS = new Set(
  'function func method singletonMethod class struct interface enum trait typedef type union module'.split(' '),
);
const percent = (part, whole) => `${((100 * part) / whole).toFixed(1)}% of ${whole.toLocaleString('en')}`;

async function againstCtags(name, folder, { symbols }, indexed) {
  const ours = new Set(symbols.map(({ path, name }) => `${path} ${name}`));
  const tags = execFileSync(
    'ctags',
    ['-R', '--output-format=json', '--fields=+l', '--extras=-{anonymous}', `--languages=${CTAGS_LANGUAGES}`, '-f', '-'],
    { cwd: folder, encoding: 'utf8', maxBuffer: 2 ** 30, stdio: 'pipe' },
  )
    .split('\n')
    .flatMap((line) => (line ? JSON.parse(line) : []))
    .filter(
      ({ kind, language, path }) =>
        indexed.has(path) &&
        (KINDS.has(kind) || (kind === 'member' && language === 'Python')) &&
        !(kind === 'module' && language === 'Rust'),
    );
  const [[language, main]] = [...groupBy(tags, (tag) => tag.language)].sort((a, b) => b[1].length - a[1].length);
  const missed = main.filter(({ path, name }) => !ours.has(`${path} ${name}`));
  report(`${name} (${language}): Ctags' definitions found`, percent(main.length - missed.length, main.length));
  if (process.env.SHOW_MISSES)
    console.log(
      missed.filter((_, i) => i % Math.ceil(missed.length / 8) === 0).map(({ kind, pattern }) => `${kind} ${pattern}`),
    );
}

async function againstCompiler(name, folder, searcher, id, indexed) {
  const sources = [...indexed].filter(
    (path) => /\/src\/.*(?<!\.d)\.ts$/.test(`/${path}`) && !/__tests|playground|template-|examples\//.test(path),
  );
  if (sources.length < 50) return;
  const options = {
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    module: ts.ModuleKind.ESNext,
    target: ts.ScriptTarget.ESNext,
    types: [],
  };
  const program = ts.createProgram(
    sources.map((path) => join(folder, path)),
    options,
  );
  const checker = program.getTypeChecker();
  const counts = { answerable: 0, resolved: 0, resolvedRight: 0, guessed: 0, guessedRight: 0 };
  for (const path of sources) {
    const file = program.getSourceFile(join(folder, path));
    for (const { line, column } of referencesIn(await parser.outline('typescript', file.text))) {
      let symbol = checker.getSymbolAtLocation(
        ts.getTokenAtPosition(file, file.getPositionOfLineAndCharacter(line - 1, column)),
      );
      if (symbol?.flags & ts.SymbolFlags.Property && ts.isShorthandPropertyAssignment(symbol.valueDeclaration ?? file))
        symbol = checker.getShorthandAssignmentValueSymbol(symbol.valueDeclaration);
      if (symbol?.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
      // Without the repo's packages installed, the compiler has no answer for some.
      if (!symbol?.declarations?.length) continue;
      const truths = symbol.declarations.map((declaration) => {
        const home = declaration.getSourceFile();
        return `${relative(folder, home.fileName)}:${home.getLineAndCharacterOfPosition((declaration.name ?? declaration).getStart()).line + 1}`;
      });
      const [answer] = await searcher.definitionAt(id, path, line, column);
      counts.answerable += truths.some((truth) => !truth.startsWith('..'));
      if (!answer) continue;
      const how = answer.resolved ? 'resolved' : 'guessed';
      counts[how]++;
      counts[`${how}Right`] += truths.includes(`${answer.path}:${answer.line}`);
    }
  }
  report(`${name}: precision of resolved edges`, percent(counts.resolvedRight, counts.resolved));
  report(`${name}: precision of guesses`, percent(counts.guessedRight, counts.guessed));
  report(
    `${name}: recall, of references defined in the repo`,
    percent(counts.resolvedRight + counts.guessedRight, counts.answerable),
  );
}

if (process.argv.length < 3) {
  console.error('Usage: npm run bench:graph -- <git dir>...   (needs Universal Ctags)');
  process.exit(2);
}
for (const gitDir of process.argv.slice(2)) {
  const folder = tempFolder();
  runGit(folder, ['clone', '-q', '--shared', '--single-branch', '--no-tags', resolve(gitDir), '.']);
  const name = basename(resolve(gitDir).replace(/\/(repo|\.git)$/, ''));
  const { addFolder, searcher, engine } = await startEngine();
  const { id } = await addFolder(folder);
  const indexed = new Set(
    (await engine.files(id)).filter(({ status }) => status === 'indexed').map(({ path }) => path),
  );
  await againstCtags(name, folder, await searcher.exportGraph(id), indexed);
  await againstCompiler(name, folder, searcher, id, indexed);
}
process.exit();
