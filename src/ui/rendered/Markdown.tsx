import { Image } from 'lucide-react';
import { type ElementType, type ReactNode, useMemo } from 'react';
import type { Highlighter } from '../../core/keyword/highlight';
import { languageNamed } from '../../core/languages';
import { fileName } from '../../core/paths';
import type { Repo } from '../../engine/api';
import { CodeBlock } from '../code/CodeBlock';
import { pieces } from '../code/pieces';
import { useLoaded } from '../controls/hooks';
import { ViewLink } from '../controls/ViewLink';
import { indexedFile } from '../files/indexed-file';
import { isAbsolute, targetOf } from './link-target';
import { markdownTree, slugOf } from './markdown-tree';

/** The file that a Markdown text comes from. Its links and images are resolved against this. */
export interface Origin {
  repo: Repo;
  path: string;
  /** The revision at which the file is shown, if that is not the index. */
  at?: string;
  /** The repo's indexed files. */
  paths: ReadonlySet<string>;
  highlight?: Highlighter;
}

export function Markdown({
  text,
  firstLine = 1,
  origin,
}: {
  text: string;
  firstLine?: number;
  origin: Origin;
}): ReactNode {
  const tree = useMemo(() => markdownTree(text, firstLine), [text, firstLine]);
  return useMemo(
    () => (tree.childElementCount > 0 || tree.textContent.trim() ? childrenOf(tree, origin) : null),
    [tree, origin],
  );
}

function childrenOf(parent: Node, origin: Origin): ReactNode[] {
  const holdsText = !/^(TABLE|THEAD|TBODY|TFOOT|TR)$/.test(parent.nodeName);
  return [...parent.childNodes].map((node, key) => {
    if (node.nodeType === Node.ELEMENT_NODE) return elementOf(node as Element, key, origin);
    const text = holdsText ? (node.textContent ?? '') : '';
    const marks = origin.highlight?.(text) ?? [];
    return marks.length > 0 ? pieces(text, 0, text.length, [], marks) : text || null;
  });
}

/** Only the attributes that are named here reach the page. */
function elementOf(element: Element, key: number, origin: Origin): ReactNode {
  const tag = element.localName;
  const Tag = (tag === 'a' ? 'span' : tag) as ElementType;
  const attribute = (name: string): string | undefined => element.getAttribute(name) ?? undefined;
  if (tag === 'img') return <Picture key={key} image={element} origin={origin} />;
  if (tag === 'br' || tag === 'hr') return <Tag key={key} />;
  if (tag === 'pre') {
    const code = element.querySelector('code');
    const language = languageNamed(/language-([\w+#]+)/.exec(code?.className ?? '')?.[1] ?? '') ?? 'other';
    const line = attribute('data-line') ?? code?.getAttribute('data-line');
    return (
      <div key={key} data-line={line} data-anchor={line}>
        <CodeBlock text={element.textContent.trimEnd()} language={language} highlight={origin.highlight} />
      </div>
    );
  }
  const [children, href] = [childrenOf(element, origin), attribute('href')];
  const heading = attribute('id') ?? attribute('name');
  return (
    <Tag
      key={key}
      data-line={attribute('data-line')}
      // Scroll positions are saved relative to these anchors, so they survive a change of layout.
      data-anchor={/^(p|h\d|tr)$/.test(tag) ? attribute('data-line') : undefined}
      data-heading={heading && slugOf(heading)}
      data-align={attribute('align')}
      dir={/^(p|h\d|ul|ol|th|td)$/.test(tag) ? 'auto' : undefined}
      colSpan={attribute('colspan')}
      rowSpan={attribute('rowspan')}
      start={attribute('start')}
      title={attribute('title')}
      open={element.hasAttribute('open') || undefined}
      tabIndex={tag === 'table' ? 0 : undefined}
    >
      {tag === 'a' && href ? linkOf(href, children, origin) : children}
    </Tag>
  );
}

function linkOf(href: string, children: ReactNode, { repo, path, at, paths }: Origin): ReactNode {
  if (/^(https?:|mailto:|\/\/)/i.test(href))
    return (
      <a href={href} target="_blank" rel="noreferrer">
        {children}
      </a>
    );
  const target = isAbsolute(href) ? undefined : targetOf(href, path, paths);
  return target ? (
    <ViewLink to={{ in: repo.id, ...target, at }}>{children}</ViewLink>
  ) : (
    <span className="dead-link" title={`${href} is not in the index.`}>
      {children}
    </span>
  );
}

/** Only SVG images are in the index. Other images, unless inline, become a placeholder and are never fetched. */
function Picture({ image, origin: { repo, path, paths } }: { image: Element; origin: Origin }): ReactNode {
  const [src, alt] = [image.getAttribute('src') ?? '', image.getAttribute('alt') ?? ''];
  const file = isAbsolute(src) ? undefined : targetOf(src, path, paths)?.file;
  const { value: url } = useLoaded(async () => {
    if (/^data:image\/[^…%]*$/.test(src)) return src;
    if (!file?.endsWith('.svg')) return undefined;
    // As an image, an SVG runs no script and loads nothing.
    return `data:image/svg+xml,${encodeURIComponent((await indexedFile(repo, file)).text)}`;
  }, [src, file]);
  if (url)
    return (
      <img
        src={url}
        alt={alt}
        width={image.getAttribute('width') ?? undefined}
        height={image.getAttribute('height') ?? undefined}
      />
    );
  const why = isAbsolute(src) ? 'Nothing is loaded from other hosts' : 'Images are not in the index';
  return (
    <span className="absent-image" title={`${why}: ${src.slice(0, 200)}`}>
      <Image size={13} /> {alt || fileName(src).slice(0, 40)}
    </span>
  );
}
