import type { ReactNode } from 'react';
import type { Highlighter } from '../../core/keyword/highlight';
import type { Language } from '../../core/languages';
import { pieces } from './pieces';
import { useTokens } from './use-tokens';

/** Shows code without line numbers, such as a signature or an example in a document. */
export function CodeBlock({
  text,
  language,
  highlight,
}: {
  text: string;
  language: Language;
  highlight?: Highlighter;
}): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <pre className="code-block" tabIndex={0}>
      <code>{pieces(text, 0, text.length, useTokens(text, language), highlight?.(text) ?? [])}</code>
    </pre>
  );
}
