import { type ReactNode, useDeferredValue, useMemo } from 'react';
import { tidemark } from '../../client/page-api';
import { countMatches } from '../../core/inclusion/typed-patterns';
import { matchCount } from '../../core/wording';
import type { Repo } from '../../engine/api';
import { useDraft, useLoaded } from './hooks';

interface Props {
  label: string;
  name: string;
  patterns: string[];
  example: string;
  /** The repos in which each pattern's matches are counted. */
  repos: readonly Repo[];
}

export function PatternsField({ label, name, patterns, example, repos }: Props): ReactNode {
  const [text, setText] = useDraft(patterns.join('\n'));
  const typed = useDeferredValue(text);
  const indexed = repos.filter(({ index }) => index);
  const { value: paths } = useLoaded(
    async () => (await Promise.all(indexed.map(({ id }) => tidemark.files(id)))).flat().map(({ path }) => path),
    [indexed.map(({ index }) => index?.builtAt).join()],
  );
  const counts = useMemo(
    () =>
      paths?.length
        ? [...new Set(linesIn(typed))]
            .filter((line) => !line.startsWith('#'))
            .map((line) => [line, matchCount(countMatches(line, paths))])
        : [],
    [typed, paths],
  );
  return (
    <div className="stack">
      <label>
        {label}
        <textarea
          name={name}
          rows={3}
          value={text}
          onChange={({ target }) => setText(target.value)}
          placeholder={example}
          spellCheck={false}
        />
      </label>
      <div className="dim" aria-live="polite">
        {counts.map(([pattern, count]) => (
          <p key={pattern}>
            <code>{pattern}</code> matches {count}
          </p>
        ))}
      </div>
    </div>
  );
}

function linesIn(text: string): string[] {
  return text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
}

export function readPatterns(form: FormData, name: string): string[] {
  return linesIn(String(form.get(name)));
}
