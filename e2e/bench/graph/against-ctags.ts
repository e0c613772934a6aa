/** How many of the functions, methods and types that Universal Ctags finds are symbols of the graph. */
import { execFileSync } from 'node:child_process';
import { groupBy } from '../../../src/core/collections';
import { report } from '../session';
import { percent } from './against-tools';

const CTAGS_LANGUAGES = 'C,C++,C#,Go,Java,Kotlin,PHP,Python,Ruby,Rust,JavaScript,TypeScript';
const KINDS = new Set(
  'function func method singletonMethod class struct interface enum trait typedef type union module'.split(' '),
);

export function againstCtags({ name, folder, graph: { symbols }, paths }) {
  const indexed = new Set(paths);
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
}
