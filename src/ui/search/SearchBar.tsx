import type { ReactNode } from 'react';
import { navigate, steadyView } from '../../client/view';
import type { Repo, SearchMode } from '../../engine/api';
import { useObserved } from '../controls/hooks';
import { SearchBox } from './SearchBox';

export function SearchBar({ repos }: { repos: Repo[] }): ReactNode {
  const { mode } = useObserved(steadyView);
  return (
    <search className="search-bar">
      <SearchBox repos={repos} />
      <select
        aria-label="Search mode"
        value={mode}
        onChange={({ target }) => navigate({ mode: target.value as SearchMode })}
      >
        <option value="hybrid">Hybrid</option>
        <option value="keyword">Keyword</option>
        <option value="meaning">Meaning</option>
      </select>
    </search>
  );
}
