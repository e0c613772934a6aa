import { type ReactNode, useMemo } from 'react';
import { cellsIn } from '../../core/inclusion/notebook';
import { languageOfPath } from '../../core/languages';
import { CodeBlock } from '../code/CodeBlock';
import { Markdown, type Origin } from './Markdown';
import './rendered.css';

interface Props extends Omit<Origin, 'paths'> {
  text: string;
  paths: readonly { path: string }[] | undefined;
}

/** Markdown or a notebook, rendered. Any other text is shown as it is. */
export default function Document({ text, repo, path, at, paths, highlight }: Props): ReactNode {
  // biome-ignore lint/correctness/useExhaustiveDependencies: each freshness check creates a new `repo` object
  const origin = useMemo(
    () => ({ repo, path, at, highlight, paths: new Set(paths?.map((one) => one.path)) }),
    [repo.id, path, at, highlight, paths],
  );
  const kind = languageOfPath(path);
  return (
    <div className="document">
      {kind === 'markdown' && <Markdown text={text} origin={origin} />}
      {kind === 'notebook' && <Notebook text={text} origin={origin} />}
      {kind !== 'markdown' && kind !== 'notebook' && <pre className="plain">{text}</pre>}
    </div>
  );
}

function Notebook({ text, origin }: { text: string; origin: Origin }): ReactNode {
  const cells = cellsIn(text);
  if (cells.length === 0) return <pre className="plain">{text}</pre>;
  let nextLine = 1;
  return (
    <>
      <p className="dim">A notebook’s outputs are not in the index, and are not shown.</p>
      {cells.map(({ number, language, heading, start, end }) => {
        const [line, own] = [nextLine, text.slice(start, end).trimEnd()];
        nextLine += text.slice(heading, end).split('\n').length - 1;
        return (
          <section key={number} className="cell" data-line={line} data-cell={number} aria-label={`Cell ${number}`}>
            {language === 'markdown' ? (
              <Markdown text={own} firstLine={line + 1} origin={origin} />
            ) : (
              <CodeBlock text={own} language={language} highlight={origin.highlight} />
            )}
          </section>
        );
      })}
    </>
  );
}
