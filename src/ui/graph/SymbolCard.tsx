import type { ReactNode } from 'react';
import { type Documentation, documentationOf } from '../../core/chunking/documentation';
import type { Language } from '../../core/languages';
import type { Place, Repo } from '../../engine/api';
import { CodeBlock } from '../code/CodeBlock';
import { indexedFile } from '../files/indexed-file';
import './graph.css';

export interface Described extends Documentation {
  language: Language;
}

export async function describeSymbol(repo: Repo, place: Place): Promise<Described> {
  const { text, language, definitions } = await indexedFile(repo, place.path);
  const rows = text.split('\n');
  const own = documentationOf(rows, place, language);
  // Often only one of several overloads has a doc comment.
  const twins = definitions.filter(({ name, container }) => name === place.name && container === place.container);
  const doc = own.doc || (twins.map((twin) => documentationOf(rows, twin, language).doc).find(Boolean) ?? '');
  return { signature: own.signature, doc, language };
}

export function SymbolCard({ signature, doc, language }: Described): ReactNode {
  return (
    <div className="symbol-card">
      <CodeBlock text={signature} language={language} />
      {doc && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
        <p tabIndex={0}>{doc}</p>
      )}
    </div>
  );
}
