/** Two scripted agents with ripgrep and a way to read lines. Both skip tests and docs, and count each word's matches for free. */
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy, remembered, sum } from '../../../src/core/collections';
import { roleOf } from '../../../src/core/inclusion/role';
import { LANGUAGES, languageOfPath } from '../../../src/core/languages';
import { readWords } from '../../../src/core/query/words';
import { CHARACTERS_PER_TOKEN } from './answers';

const CONTEXT = 3;
const isSource = (path) =>
  LANGUAGES[languageOfPath(path)].kind === 'code' && roleOf(path, languageOfPath(path)) === 'source';

/** For the stem of each word, rarest first, its matching lines. A name of several parts is also looked for whole. */
function grep(folder, query) {
  const stems = readWords(query)
    .terms.map((term) => term.replace(/i$/, ''))
    .filter((stem) => stem.length > 2);
  const found = [...new Set(stems)].map((stem) => {
    const { stdout } = spawnSync('rg', ['-inoH', '--null', '--sort=path', '-e', [...stem].join('_?'), '.'], {
      cwd: folder,
      encoding: 'utf8',
      maxBuffer: 2 ** 29,
    });
    const lines = new Map(
      [...stdout.matchAll(/^\.\/(.*)\0(\d+):/gm)].map(([, path, line]) => [
        `${path} ${line}`,
        { path, line: Number(line) },
      ]),
    );
    return { stem, lines: [...lines.values()].filter(({ path }) => sources(path)) };
  });
  return found.filter(({ lines }) => lines.length > 0).sort((a, b) => a.lines.length - b.lines.length);
}
const known = new Map();
const sources = (path) => remembered(known, path, () => isSource(path));

/** Each place with its context, as far as the budget goes. No line is read twice, and none pays for its indent. */
function read(folder, places, tokens) {
  const [texts, seen] = [new Map(), new Set()];
  let answer = '';
  for (const { path, line } of places) {
    if (seen.has(`${path} ${line}`)) continue;
    const rows = remembered(texts, path, () => readFileSync(join(folder, path), 'utf8').split('\n'));
    let block = `${path}:${line}-${line}\n`;
    for (let at = Math.max(1, line - CONTEXT); at <= Math.min(rows.length, line + CONTEXT); at++)
      if (seen.size < seen.add(`${path} ${at}`).size && rows[at - 1].trim())
        block += `${at}\t${rows[at - 1].trim().slice(0, 200)}\n`;
    if (answer.length + block.length > tokens * CHARACTERS_PER_TOKEN) break;
    answer += block;
  }
  return answer;
}

/** By the rarity of the words on and around a line, in its file, and in the file's name. */
function ranked(words) {
  const rarity = ({ lines }) => Math.log(1 + 20_000 / lines.length);
  const byFile = groupBy(
    words.flatMap((word) => word.lines.map((place) => ({ ...place, word }))),
    ({ path }) => path,
  );
  const worthOf = (matches) => sum([...new Set(matches.map(({ word }) => word))].map(rarity));
  return [...byFile]
    .flatMap(([path, matches]) => {
      const byLine = groupBy(matches, ({ line }) => line);
      const ofFile =
        0.4 * worthOf(matches) +
        0.7 * sum(words.filter(({ stem }) => path.toLowerCase().split('/').at(-1).includes(stem)).map(rarity));
      return [...byLine].map(([line, own]) => {
        const near = Array.from({ length: 17 }, (_, i) => byLine.get(line + i - 8) ?? []).flat();
        return { path, line, worth: ofFile + worthOf(near) + 0.5 * worthOf(own) };
      });
    })
    .sort((a, b) => b.worth - a.worth);
}

/** By agent, its answer within a budget. */
export function ripgrepAgents(folder, query) {
  const words = grep(folder, query);
  const [inTurn, best] = [words.flatMap(({ lines }) => lines), ranked(words)];
  return {
    'ripgrep, rarest word first': (tokens) => read(folder, inTurn, tokens),
    'ripgrep, ranked by a script': (tokens) => read(folder, best, tokens),
  };
}
