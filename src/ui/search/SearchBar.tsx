import { Search } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { navigate, view } from '../../client/view';
import type { Repo } from '../../engine/api';
import { useObserved } from '../controls/hooks';

export function SearchBar({ repos }: { repos: Repo[] }): ReactNode {
  const { q, scope } = useObserved(view);
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => input.current?.focus(), []);
  return (
    <search className="search-bar">
      <div className="search-box">
        <Search size={15} />
        <input
          ref={input}
          type="search"
          value={q}
          aria-label="Search code"
          placeholder="Ask a question, or type a name"
          autoComplete="off"
          autoCapitalize="off"
          spellCheck={false}
          onChange={({ target }) => navigate({ q: target.value }, { replace: q !== '' })}
        />
      </div>
      {repos.length > 1 && (
        <select
          aria-label="Repos to search"
          value={scope ?? ''}
          onChange={({ target }) => navigate({ scope: target.value || undefined })}
        >
          <option value="">All repos</option>
          {repos.map(({ id, name, ref }) => (
            <option key={id} value={id}>
              {name} {ref && `(${ref})`}
            </option>
          ))}
        </select>
      )}
    </search>
  );
}
