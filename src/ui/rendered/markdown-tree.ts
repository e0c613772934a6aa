/** Parses Markdown into sanitised elements, which have no scripts or styles and load nothing. */
import DOMPurify from 'dompurify';
import MarkdownIt from 'markdown-it';
import { full as emoji } from 'markdown-it-emoji';
import footnote from 'markdown-it-footnote';

const words = (text: string): string[] => text.trim().split(/\s+/);

const ALLOWED_TAGS = words(`
  a abbr b blockquote br caption code dd del details div dl dt em figcaption figure h1 h2 h3 h4 h5 h6 hr i img ins kbd li ol p pre
  q s samp section small span strong sub summary sup table tbody td tfoot th thead tr ul var`);
const ALLOWED_ATTR = words('align alt class colspan data-line height href id name open rowspan src start title width');
const FRONT_MATTER = /^---\n([\s\S]*?)\n---(?=\n|$)/;
/** If one of these tags is not closed, the HTML parser takes the rest of the document as its content. */
const SWALLOWING_TAG =
  /<(iframe|math|noembed|noframes|noscript|plaintext|script|select|style|svg|template|textarea|title|xmp)\b/gi;

const markdown = new MarkdownIt({ html: true, linkify: true }).use(footnote).use(emoji, { shortcuts: {} });
// A bare name such as `setup.py` is far more often a file than a domain, so it is not linked.
markdown.linkify.set({ fuzzyLink: false });
// Renders GitHub's task lists and alerts.
markdown.core.ruler.after('block', 'marks', ({ tokens }) => {
  for (const [i, token] of tokens.entries()) {
    const within = token.type === 'inline' && tokens[i - 2]?.type;
    if (within === 'list_item_open') token.content = token.content.replace(/^\[ \] /, '☐ ').replace(/^\[x\] /i, '☑ ');
    if (within === 'blockquote_open')
      token.content = token.content.replace(
        /^\[!(NOTE|TIP|IMPORTANT|WARNING|CAUTION)\]/,
        (_, kind: string) => `**${kind[0]}${kind.slice(1).toLowerCase()}:**`,
      );
  }
});

/** The fragment is inert, so its images do not load. Each block's `data-line` is its line, counted from `firstLine`. */
export function markdownTree(text: string, firstLine: number): DocumentFragment {
  const notes = {};
  const tokens = markdown.parse(text.replace(FRONT_MATTER, '```yaml\n$1\n```'), notes);
  const all = tokens.flatMap((token) => [token, ...(token.children ?? [])]);
  const html = all.filter(({ type }) => type.startsWith('html_'));
  const closed = new Set(html.flatMap(({ content }) => content.toLowerCase().match(/(?<=<\/)\w+/g) ?? []));
  for (const token of html)
    token.content = token.content.replace(SWALLOWING_TAG, (tag, name) =>
      closed.has(name.toLowerCase()) ? tag : `&lt;${name}`,
    );
  for (const token of tokens) {
    const line = token.map && token.nesting >= 0 && String(firstLine + token.map[0]);
    if (line && token.type === 'html_block')
      token.content = token.content.replace(/^\s*<[a-z]\w*(?=[\s>])/i, `$& data-line="${line}"`);
    else if (line) token.attrSet('data-line', line);
    const alignment = String(token.attrGet('style') ?? '').split(':')[1];
    if (alignment) token.attrSet('align', alignment);
  }
  const tree = DOMPurify.sanitize(markdown.renderer.render(tokens, markdown.options, notes), {
    ALLOWED_TAGS,
    ALLOWED_ATTR,
    ALLOW_DATA_ATTR: false,
    ALLOW_ARIA_ATTR: false,
    RETURN_DOM_FRAGMENT: true,
  }) as DocumentFragment;
  nameHeadings(tree);
  return tree;
}

/** Gives each heading an id. A repeated id gets the suffix `-1`, then `-2`, and so on. */
function nameHeadings(tree: DocumentFragment): void {
  const counts = new Map<string, number>();
  for (const heading of tree.querySelectorAll(':is(h1, h2, h3, h4, h5, h6):not([id])')) {
    const slug = slugOf(heading.textContent);
    const earlier = counts.get(slug) ?? 0;
    counts.set(slug, earlier + 1);
    heading.id = earlier > 0 ? `${slug}-${earlier}` : slug;
  }
}

/** Turns a heading into an anchor name, as code hosts do. */
export const slugOf = (heading: string): string =>
  heading
    .trim()
    .toLowerCase()
    .replace(/[^\p{L}\p{N}\s_-]/gu, '')
    .replace(/\s/g, '-');
