/** Outlines Markdown with markdown-it, which finds blocks many times as fast as the tree-sitter grammar. */
import MarkdownIt from 'markdown-it';
import { MAX_CHUNK } from '../../core/chunking/chunks';
import { Lines } from '../../core/chunking/lines';
import type { Definition, Outline } from '../../core/chunking/outline';

const LONGEST_NAME = 200;
const FRONT_MATTER = /^(---|\+\+\+)\n(?:.*\n)*?\1$/my;
const blockParser = new MarkdownIt({ html: true });
// Inline parsing is not needed, and normalising the text would shift the offsets.
blockParser.core.ruler.enableOnly(['block']);

export function markdownOutline(text: string): Outline {
  const lines = new Lines(text);
  const tokens = blockParser.parse(
    text.replace(FRONT_MATTER, (all) => all.replace(/[^\n]/g, '')),
    {},
  );
  const outline: Outline = { seams: [], definitions: [], comments: [] };
  const sections: { level: number; definition: Definition }[] = [];
  /** Says for each nesting level whether the block that is open there is too large for one chunk. */
  const isOversized: boolean[] = [];
  let followsHeading = false;
  for (const [i, { type, map, level, markup }] of tokens.entries()) {
    if (!map || type === 'inline') continue;
    const [row, lastRow] = [map[0], Math.min(map[1], lines.count) - 1];
    isOversized[level] = lines.size(row, lastRow) > MAX_CHUNK;
    if (type === 'paragraph_open') {
      const indent = lines.row(row).indexOf(tokens[i + 1].content.split('\n', 1)[0]);
      outline.comments.push({ start: lines.start(row) + Math.max(0, indent), end: lines.end(lastRow) });
    }
    const isHeading = type === 'heading_open' && level === 0;
    const name = isHeading && markup.startsWith('#') ? tokens[i + 1].content : '';
    while (name && (sections.at(-1)?.level ?? 0) >= markup.length)
      Object.assign(sections.pop()?.definition ?? {}, { endLine: row });

    if ((level === 0 || isOversized[level - 1]) && row !== outline.seams.at(-1)?.row) {
      const kind = isHeading ? 'section' : lastRow > row ? 'block' : 'statement';
      outline.seams.push({ row, depth: sections.length + level, kind: followsHeading ? 'attached' : kind });
    }
    followsHeading = isHeading;
    if (name === '' || name.length > LONGEST_NAME) continue;
    const container = sections.at(-1)?.definition.name;
    const place = { line: row + 1, startLine: row + 1, endLine: lines.count };
    const definition: Definition = { name, kind: 'section', ...place, ...(container && { container }) };
    outline.definitions.push(definition);
    sections.push({ level: markup.length, definition });
  }
  return outline;
}
