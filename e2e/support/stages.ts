/** Builds that stop at chosen points, and the check that exact answers equal a grep's at each of them. */

import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { seeded } from '../soak/project';
import { startEngine } from './engine';
import { TestRepo } from './git';

const ALWAYS = { bytes: 0, files: 0 };
export const TWO_STAGES = { large: ALWAYS, withTextStage: ALWAYS };
export const ONE_STAGE = { large: ALWAYS, withTextStage: { bytes: 1e9, files: 1e9 } };

/** Real code, in enough bytes for several batches, with a few files that are saved in other ways. */
export function realFiles(folder = 'src/core') {
  const paths = readdirSync(folder, { recursive: true }).filter((path) => /(?<!\.test)\.ts$/.test(path));
  return {
    ...Object.fromEntries(paths.map((path) => [`lib/${path}`, readFileSync(join(folder, path), 'utf8')])),
    'notes/windows.txt': 'first Größe line\r\nconst remembered = 1;\r\n',
    'notes/wide.md': '# 変更の記録\n\nThe \u212Aelvin sign, and a * star.\n',
  };
}

/** An engine whose builds take only as many batches as `allow` has granted. A question's batches always run. */
export async function steppedEngine(ports = {}) {
  const waiting = [];
  let [granted, onStop] = [0, () => {}];
  const requests = [];
  const analyse = async (request, analyser, signal) => {
    requests.push(request);
    if (!request.isUrgent && granted-- <= 0)
      await new Promise((resolve, reject) => {
        signal.throwIfAborted();
        signal.addEventListener('abort', () => reject(signal.reason));
        waiting.push(resolve);
        onStop();
      });
    return analyser.analyse(request);
  };
  const started = await startEngine({ sizes: TWO_STAGES, ...ports, analyse });
  /** Resolves when the repo's build has used up what was granted, or has ended. */
  const allow = (repoId, count) =>
    new Promise((resolve) => {
      const released = waiting.splice(0, count);
      [granted, onStop] = [count - released.length, resolve];
      for (const release of released) release();
      if (waiting.length > 0) resolve();
      started.engine.settled(repoId).then(resolve, resolve);
    });
  const stageOf = async (repoId) => (await started.ports.store.get('repos', repoId)).draft?.running?.done ?? 'ended';
  return { ...started, allow, stageOf, requests };
}

export const linesOf = ({ hits }) => hits.map(({ path, startLine }) => `${path}:${startLine}`).sort();

/** `grep` gives `path:line` for a regex, ignoring case. */
export async function expectExactAtEveryStop(seed, grep) {
  const random = seeded(seed);
  const files = realFiles();
  const repo = new TestRepo(files);
  const { service, allow, stageOf } = await steppedEngine({ sizes: seed % 3 === 0 ? ONE_STAGE : TWO_STAGES });
  const words = Object.values(files).flatMap((text) => text.match(/[a-z]{5,}/gi) ?? []);
  const word = () => random.pick(words).toLowerCase();
  const regexes = [
    word,
    () => `${word()}|${word()}`,
    () => String.raw`\b${word()}\(`,
    () => `${word().slice(0, 4)}[a-z]+ = `,
    () => random.pick(['größe', '変更', 'kelvin', String.raw`a \* star`, 'remembered = 1']),
  ];
  const { id } = await service.addLocal({ kind: 'folder', location: repo.dir });
  const stages = new Set();
  const compareUntilEnd = async () => {
    for (let batches = 0; ; batches = 1 + random.below(3)) {
      await allow(id, batches);
      const stage = await stageOf(id);
      stages.add(stage);
      const regex = random.pick(regexes)();
      const result = await service.search(`/${regex}/ case:no`, { repoId: id, limit: 100_000 });
      assert.deepEqual([stage, regex, linesOf(result)], [stage, regex, grep(repo.dir, regex).sort()]);
      assert.deepEqual(
        result.notes.filter(({ message }) => /partial/.test(message)),
        [],
      );
      if (stage === 'ended') return;
    }
  };
  await compareUntilEnd();
  const switched = Object.entries(files).map(([path, text]) => [
    path,
    random.below(9) ? `// ${word()}\n${text}` : null,
  ]);
  repo.write(Object.fromEntries(switched));
  const updated = service.update(id);
  await compareUntilEnd();
  assert.equal((await updated).status, 'ok');
  return stages;
}
