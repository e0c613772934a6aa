/** Made-up histories with merges, renames and equal dates, against git itself. */
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { startEngine } from '../../../e2e/support/engine';
import { runGit, TestRepo } from '../../../e2e/support/git';
import { byLine, gitBlame, gitLog, gitNumstat, idsOf, numstat } from '../../../e2e/support/git-oracle';
import { gitHost } from '../../../e2e/support/servers';

const host = await gitHost();
afterAll(host.close);

const BRANCHES = ['main', 'side', 'third'];
const step = fc.record({
  kind: fc.constantFrom('edit', 'edit', 'edit', 'edit', 'move', 'merge', 'merge', 'delete'),
  branch: fc.nat(2),
  file: fc.nat(2),
  at: fc.nat(24),
  seconds: fc.constantFrom(0, 60, 3600),
});
const first = (file) => Array.from({ length: 24 }, (_, i) => (i % 5 === 4 ? '' : `file ${file} has line ${i}`));

/** Each file keeps its number through its names. A merge takes each file from one side, and edits one. */
function build(steps, filters) {
  const repo = new TestRepo(undefined, { filters });
  let [stream, marks, time] = ['', 0, 1_700_000_000];
  const commit = (branch, files, parents) => {
    stream += `commit refs/heads/${branch}\nmark :${++marks}\ncommitter T <t@example.com> ${time} +0000\ndata <<.\nstep ${marks}\n.\n`;
    stream += `${parents.map(({ mark }, i) => `${i ? 'merge' : 'from'} :${mark}\n`).join('')}deleteall\n`;
    for (const file of files.filter(Boolean))
      stream += `M 644 inline ${file.path}\ndata <<.\n${file.rows.join('\n')}\n.\n`;
    return { mark: marks, files };
  };
  const root = commit(
    'main',
    [0, 1, 2].map((file) => ({ path: `src/f${file}.txt`, rows: first(file) })),
    [],
  );
  const tips = BRANCHES.map((branch) => commit(branch, root.files, [root]));
  for (const { kind, branch, file, at, seconds } of [
    ...steps,
    { kind: 'merge', branch: 0, file: 0, at: 0, seconds: 1 },
  ]) {
    time += seconds;
    const parents = kind === 'merge' ? [tips[branch], tips[(branch + 1) % 3]] : [tips[branch]];
    const files = [0, 1, 2].map((i) => parents[(at >> i) % parents.length].files[i]);
    const { path, rows } = files[file] ?? { path: `src/f${file}.txt`, rows: first(file) };
    const edited = rows.toSpliced(at, at % 2, `edit ${marks}`);
    if (kind === 'delete' && file > 0) files[file] = undefined;
    else if (kind !== 'merge' || at % 3 === 0)
      files[file] = { path: kind === 'move' ? `d${marks}/g${file}.txt` : path, rows: edited };
    tips[branch] = commit(BRANCHES[branch], files, parents);
  }
  runGit(repo.dir, ['fast-import', '--quiet'], { input: stream });
  repo.git('reset', '-q', '--hard');
  return repo;
}

test('log, blame and comparisons equal git’s, from a folder and from hosts with and without filters', () =>
  fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 8, maxLength: 45, size: 'max' }), fc.nat(2), async (steps, way) => {
      const { dir } = build(steps, way === 1);
      const git = (...args) => runGit(dir, args);
      const { app, addFolder, index } = await startEngine();
      const { id } = await (way === 0 ? addFolder(dir) : index(host.serve(dir)));
      expect(idsOf((await app.history(id)).commits)).toEqual(gitLog(dir));
      expect(idsOf((await app.history(id, { path: 'src' })).commits)).toEqual(gitLog(dir, '--', 'src'));
      for (const path of git('ls-files').split('\n')) {
        expect(byLine(await app.blame(id, path))).toEqual(gitBlame(dir, path));
        const log = (await app.history(id, { path })).commits;
        if (log.every((commit) => commit.path === path)) expect(idsOf(log)).toEqual(gitLog(dir, '--', path));
        expect(idsOf((await app.history(id, { path, lines: [4, 12] })).commits)).toEqual(gitLog(dir, `-L4,12:${path}`));
      }
      for (const [base, head] of [
        ['third', 'main'],
        ['main~2', 'third'],
      ]) {
        const comparison = await app.compare(id, { against: `ref:${base}`, head });
        expect(git('merge-base', '--all', base, head).split('\n')).toContain(comparison.from);
        expect(numstat(comparison)).toEqual(gitNumstat(dir, comparison.from, head));
        expect(idsOf(comparison.commits).sort()).toEqual(gitLog(dir, `${base}..${head}`).sort());
      }
    }),
    { seed: 1, numRuns: 24 },
  ));
