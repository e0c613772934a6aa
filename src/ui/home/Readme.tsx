import { type ReactNode, useDeferredValue, useEffect } from 'react';
import type { Repo } from '../../engine/api';
import { useLoaded } from '../controls/hooks';
import { ViewLink } from '../controls/ViewLink';
import { indexedFile, versionOf } from '../files/indexed-file';
import { useIndexedPaths } from '../files/use-paths';
import Document from '../rendered/Document';

/** The README renders at start-up, where more characters than this would delay the first keystrokes. */
const LONGEST = 40_000;

export default function Readme({
  repo,
  path,
  onShown,
}: {
  repo: Repo;
  path: string;
  onShown(isShown: boolean): void;
}): ReactNode {
  const { value, failure } = useLoaded(() => indexedFile(repo, path), [versionOf(repo), path]);
  const text = useDeferredValue(value?.text);
  const paths = useDeferredValue(useIndexedPaths([repo]));
  const isShown = text !== undefined || failure !== undefined;
  useEffect(() => onShown(isShown), [onShown, isShown]);
  const isCut = text !== undefined && text.length > LONGEST;
  const open = (words: string): ReactNode => (
    <ViewLink className="link" to={{ in: repo.id, file: path, lines: undefined }}>
      {words}
    </ViewLink>
  );
  return (
    <section className="card" aria-label="README">
      <header className="pane-header">
        <h3 className="grow clipped">{path}</h3>
        {open('Open it')}
      </header>
      <div className="readme">
        {failure?.message}
        {text !== undefined && (
          <Document
            text={isCut ? text.slice(0, text.lastIndexOf('\n', LONGEST)) : text}
            repo={repo}
            path={path}
            paths={paths}
          />
        )}
        {isCut && open('This is only its start. Read all of it')}
      </div>
    </section>
  );
}
