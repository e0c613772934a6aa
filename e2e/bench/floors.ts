/** What each stage of a first index would cost with nothing of Tidemark's around it. */
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Language, Parser } from 'web-tree-sitter';
import { startTreeSitter } from '../../src/adapters/syntax/grammar-parser';
import { hasGrammar } from '../../src/adapters/syntax/grammars';
import { readContent } from '../../src/core/inclusion/content';
import { languageOfPath } from '../../src/core/languages';
import { assets } from '../support/engine';
import { drive } from '../support/fixtures';
import { runGit, tempFolder } from '../support/git';
import { report, seconds } from './session';

export async function benchFloors({ page, host, quiet }, source) {
  const app = drive(page);
  await app.setPreferences({ cardsPaused: true });
  const { id } = await app.index(host.serve(source));
  await quiet();

  const folder = tempFolder();
  runGit(folder, ['clone', '-q', '--depth=1', `file://${source.dir}`, '.']);
  const objects = source.git('rev-list', '--objects', '-1', 'HEAD');
  const git = (cwd, args, input) => execFileSync('git', args, { cwd, input, maxBuffer: 2 ** 30, stdio: 'pipe' });
  let pack;
  report(
    'git writes the pack',
    await seconds(() => (pack = git(source.dir, ['pack-objects', '--stdout', '--delta-base-offset'], `${objects}\n`))),
    's',
  );
  report(
    'git inflates and indexes it, on one thread',
    await seconds(() => git(folder, ['index-pack', '--stdin', '--threads=1'], pack)),
    's',
  );

  await startTreeSitter(assets.load);
  const parsers = new Map();
  const files = [];
  for (const { path } of (await app.files(id)).filter(({ status }) => status === 'indexed')) {
    const language = languageOfPath(path);
    if (!hasGrammar(language)) continue;
    if (!parsers.has(language))
      parsers.set(language, new Parser().setLanguage(await Language.load(assets.pathOf(`grammar/${language}.wasm`))));
    files.push([parsers.get(language), readContent(readFileSync(join(folder, path))).text]);
  }
  const parseAll = () => {
    for (const [parser, text] of files) parser.parse(text).delete();
  };
  report('tree-sitter parses the files, on one cold thread', await seconds(parseAll), 's');

  const write = await page.evaluate(async () => {
    const done = (request, event = 'success') =>
      new Promise((resolve) => request.addEventListener(event, () => resolve(request.result)));
    const records = [];
    for (const { name } of await indexedDB.databases()) {
      const database = await done(indexedDB.open(name));
      for (const table of database.objectStoreNames)
        records.push(...(await done(database.transaction(table).objectStore(table).getAll())));
    }
    const opening = indexedDB.open('floor');
    opening.onupgradeneeded = () => opening.result.createObjectStore('all');
    const transaction = (await done(opening)).transaction('all', 'readwrite');
    const began = performance.now();
    for (const [key, record] of records.entries()) transaction.objectStore('all').put(record, key);
    await done(transaction, 'complete');
    return (performance.now() - began) / 1000;
  });
  report('IndexedDB writes the same records in one transaction', write, 's');
}
