import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { deserialize, serialize } from 'node:v8';
import { startEngine } from '../../support/engine';
import { tempFolder } from '../../support/git';
import { report, seconds } from '../session';

/** Keeps a model's vectors on disk by text, since making cards is nearly all of a run's time. */
export function cachedModel(model, path) {
  // Copied, because each is a view of the whole file, which storing it would clone.
  const stored = existsSync(path) ? [...deserialize(readFileSync(path))] : [];
  const vectors = new Map(stored.map(([text, { values, scale }]) => [text, { values: values.slice(), scale }]));
  process.on('exit', () => writeFileSync(path, serialize(vectors)));
  return { embed: async (text) => vectors.get(text) ?? vectors.set(text, await model.embed(text)).get(text) };
}

const engines = new Map();

/** Only the set's root, at its revision. */
export function checkOut({ gitDir, revision, root }) {
  const folder = tempFolder();
  const tar = execFileSync('git', ['archive', `${revision}:${root}`], { cwd: gitDir, maxBuffer: 2 ** 30 });
  execFileSync('tar', ['-x', '-C', folder], { input: tar });
  return folder;
}

/** With every card made. */
export async function engineFor(set, model, chosen = undefined) {
  const key = `${set.gitDir} ${set.revision}:${set.root}`;
  if (!engines.has(key)) {
    const folder = checkOut(set);
    const running = await startEngine({ model, cards: true });
    const { id, index } = await running.addFolder(folder);
    if (chosen) {
      await running.engine.configure(id, { model: chosen });
      const took = await seconds(() => running.settled(id));
      report(`${index.chunks} chunks in ${index.files} files`, took, 's');
    }
    engines.set(key, running);
  }
  return engines.get(key);
}
