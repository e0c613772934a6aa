/** Markdown as elements that can run nothing, load nothing and style nothing. */
import DOMPurify from 'dompurify';
import MarkdownIt from 'markdown-it';

const words = (text: string): string[] => text.trim().split(/\s+/);

const ALLOWED_TAGS = words(`
  a abbr b blockquote br caption code dd del details div dl dt em figcaption figure h1 h2 h3 h4 h5 h6 hr i img ins kbd li ol p pre
  q s samp small span strong sub summary sup table tbody td tfoot th thead tr ul var`);
const ALLOWED_ATTR = words('align alt class colspan data-line height href id name open rowspan src start title width');
const FRONT_MATTER = /^---\n([\s\S]*?)\n---(?=\n|$)/;

const markdown = new MarkdownIt({ html: true, linkify: true });
// `setup.py` is a file far more often than a site.
markdown.linkify.set({ fuzzyLink: false });

/** It belongs to a document without a window, where images do not load. Each block has its first line, counted from `firstLine`. */
export function markdownTree(text: string, firstLine: number): DocumentFragment {
  const tokens = markdown.parse(text.replace(FRONT_MATTER, '```yaml\n$1\n```'), {});
  for (const token of tokens) {
    if (token.map && token.nesting >= 0) token.attrSet('data-line', String(firstLine + token.map[0]));
    const alignment = String(token.attrGet('style') ?? '').split(':')[1];
    if (alignment) token.attrSet('align', alignment);
  }
  return DOMPurify.sanitize(markdown.renderer.render(tokens, markdown.options, {}), {
    ALLOWED_TAGS,
    ALLOWED_ATTR,
    ALLOW_DATA_ATTR: false,
    ALLOW_ARIA_ATTR: false,
    RETURN_DOM_FRAGMENT: true,
  }) as DocumentFragment;
}

/** As code hosts make it of a heading. */
export const slugOf = (heading: string): string =>
  heading
    .trim()
    .toLowerCase()
    .replace(/[^\p{L}\p{N}\s_-]/gu, '')
    .replace(/\s/g, '-');
