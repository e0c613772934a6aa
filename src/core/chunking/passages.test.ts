import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parser } from '../../../e2e/support/engine';
import { chunkAlongSeams } from './chunks';
import { Lines } from './lines';
import { passagesOf } from './passages';

test.each(['src/core/rank/rank.ts', 'src/core/graph/types.ts', 'e2e/bench/graph/oracles/uses.py'])(
  'the passages of %s hold each line of code once, and no two functions',
  async (path) => {
    const [text, language] = [readFileSync(path, 'utf8'), path.endsWith('.py') ? 'python' : 'typescript'];
    const { seams, definitions } = await parser.outline(language, text);
    const passages = chunkAlongSeams(new Lines(text), seams).flatMap((chunk) =>
      passagesOf(chunk, text.slice(chunk.start, chunk.end), definitions, language),
    );
    const hasWords = (row) => /\w/.test(row);
    expect(passages.flatMap(({ rows }) => rows).filter(hasWords)).toEqual(text.split('\n').filter(hasWords));
    for (const { start, end, startLine, endLine, rows, defined } of passages) {
      expect(text.slice(start, end).split('\n')).toEqual(rows);
      expect(text.split('\n').slice(startLine - 1, endLine)).toEqual(rows);
      expect(defined.filter((one) => /function|method/.test(one.kind) && one.endLine > one.line).length).toBeLessThan(
        2,
      );
    }
  },
);
