/** How long the graph's questions take in the browser, on a real repo and where a name or a file is very large. */
import { drive } from '../support/fixtures';
import { TestRepo } from '../support/git';
import { percentile, report, seconds } from './session';

const NAMES = 100;

export async function benchReferences(session, { dir }) {
  const app = drive(session.page);
  await app.setPreferences({ cardsPaused: true });
  const { id } = await app.index(session.host.serve({ dir }));
  const sources = (await app.files(id)).filter(
    ({ path, status }) => status === 'indexed' && /(^|\/)src\//.test(path) && !/test|template/.test(path),
  );
  const symbols = [];
  for (const { path } of sources)
    for (const one of (await app.readFile(id, path)).definitions)
      if (/function|method/.test(one.kind)) symbols.push({ ...one, path });
  const asked = symbols.filter((_, i) => i % Math.ceil(symbols.length / NAMES) === 0);
  const { timed } = session;
  const each = async (label, ask) => {
    const times = [];
    for (const symbol of asked) times.push(await ask(symbol));
    report(
      `${label}: first, median, p95, worst`,
      [times[0], ...[0.5, 0.95, 1].map((share) => percentile(times, share))].map(Math.round).join(' / '),
      'ms',
    );
  };
  await session.quiet();
  const before = await session.rendererMb();
  await each('symbol', ({ name }) => timed('symbol', id, name));
  await each('the same again', ({ name }) => timed('symbol', id, name));
  await each('neighbourhood with impact', ({ path, line }) => timed('neighbourhood', id, path, line));
  report('map of the top folder', await timed('folderMap', id), 'ms');
  report('export', await timed('exportGraph', id), 'ms');
  report('memory added to the renderer', (await session.rendererMb()) - before, 'MB');

  for (const count of [500, 1000, 2000]) {
    const files = (edit) =>
      Object.fromEntries(
        Array.from({ length: count }, (_, i) => [
          `m${i}.js`,
          `export function run() { return ${i}${edit}; }\nexport function go${i}() { run(); }\n`,
        ]),
      );
    const source = new TestRepo(files(''));
    const repo = await app.index(session.host.serve(source));
    source.commit(files(' + 1'));
    await app.update(repo.id);
    await session.quiet();
    const searches = [];
    let took;
    void timed('changes', repo.id).then((ms) => (took = ms));
    while (took === undefined)
      searches.push(
        await timed('search', '"go7("', { repoId: repo.id }),
        (await session.page.waitForTimeout(100)) ?? 0,
      );
    report(
      `changes, with one name edited in ${count} files`,
      took,
      `ms; slowest search meanwhile ${Math.round(Math.max(...searches))} ms`,
    );
  }
  for (const count of [250, 500, 1000]) {
    const line = (_, i) => `class C${i} ${i > 0 ? `extends C${i - 1} ` : ''}{ step() {} }\n`;
    const repo = await app.index(
      session.host.serve(new TestRepo({ 'chain.js': Array.from({ length: count }, line).join('') })),
    );
    await session.quiet();
    report(`the overrides of a method in a chain of ${count} classes`, await timed('symbol', repo.id, 'C0.step'), 'ms');
  }
  for (const count of [15_000, 30_000]) {
    const text = Array.from({ length: count }, (_, i) => `function f${i}(){f${i + 1}()}\n`).join('');
    const repo = await app.index(session.host.serve(new TestRepo({ 'large.js': text })));
    await session.quiet();
    report(
      `neighbourhood of a file of ${count} definitions`,
      await seconds(() => app.neighbourhood(repo.id, 'large.js')),
      's',
    );
    report('  then of one of them', await seconds(() => app.neighbourhood(repo.id, 'large.js', count / 2)), 's');
  }
}
