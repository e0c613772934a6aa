/** The graph against Universal Ctags for definitions, and against each language's own tools for references. */
import { basename, resolve } from 'node:path';
import { startEngine } from '../../support/engine';
import { runGit, tempFolder } from '../../support/git';
import { againstCtags } from './against-ctags';
import { againstTools } from './against-tools';

if (process.argv.length < 3) {
  console.error('Usage: npm run bench:graph -- <git dir>...   (docs/benchmarks.md lists the tools that it needs)');
  process.exit(2);
}
for (const gitDir of process.argv.slice(2)) {
  const folder = tempFolder();
  runGit(folder, ['clone', '-q', '--shared', '--single-branch', '--no-tags', resolve(gitDir), '.']);
  const name = basename(resolve(gitDir).replace(/\/(repo|\.git)$/, ''));
  const { addFolder, searcher, engine } = await startEngine();
  const { id } = await addFolder(folder);
  const paths = (await engine.files(id)).filter(({ status }) => status === 'indexed').map(({ path }) => path);
  const repo = { name, folder, paths, searcher, id, graph: await searcher.exportGraph(id) };
  againstCtags(repo);
  await againstTools(repo);
}
process.exit();
