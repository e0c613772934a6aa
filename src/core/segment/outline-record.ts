/** A doc's record in a segment's section `outlines`. */
import type { Definition, DefinitionKind } from '../chunking/outline';
import { packText, unpackText } from './bytes';
import type { DocContent } from './segment';

export type StoredOutline = Pick<DocContent, 'definitions' | 'summary'>;

/** Lines are given as distances, which repeat and so compress. That of the start is from the last definition's. */
type Row = [name: string, kind: DefinitionKind, toStart: number, toName: number, toEnd: number, container?: string];

export function packOutline({ definitions, summary }: StoredOutline): Uint8Array {
  const rows = definitions.map(({ name, kind, line, startLine, endLine, container }, i): Row => {
    const row: Row = [
      name,
      kind,
      startLine - (definitions[i - 1]?.startLine ?? 0),
      line - startLine,
      endLine - startLine,
    ];
    if (container !== undefined) row.push(container);
    return row;
  });
  return packText(JSON.stringify([summary, rows]));
}

/** A merge copies records as they are, so one of version 1, an object, can be in a segment of any version. */
export function unpackOutline(record: Uint8Array): StoredOutline {
  const stored: StoredOutline | [StoredOutline['summary'], Row[]] = JSON.parse(unpackText(record));
  if (!Array.isArray(stored)) return stored;
  const [summary, rows] = stored;
  let startLine = 0;
  const definitions = rows.map(([name, kind, toStart, toName, toEnd, container]): Definition => {
    startLine += toStart;
    const definition = { name, kind, line: startLine + toName, startLine, endLine: startLine + toEnd };
    return container === undefined ? definition : { ...definition, container };
  });
  return { definitions, summary };
}
