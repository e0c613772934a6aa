import { type ReactNode, useState } from 'react';
import { tidemark } from '../../client/page-api';
import * as state from '../../client/state';
import { qualifiedName } from '../../core/chunking/outline';
import { deltaSize } from '../../core/snapshot/merkle';
import type { Changes, Repo } from '../../engine/api';
import { Dialog } from '../controls/Dialog';
import { useLoaded, useObserved } from '../controls/hooks';
import { Paged } from '../controls/Paged';
import { PathLabel } from '../controls/PathLabel';
import { Tabs } from '../controls/Tabs';
import { ChangeBadge, changesIn } from '../files/ChangedFiles';
import { DiffView } from '../viewer/DiffView';
import { Impact } from './Impact';
import { Progress } from './Progress';
import './graph.css';

export default function ChangesDialog({ repoId, close }: { repoId: string; close(): void }): ReactNode {
  const repos = useObserved(state.repos) ?? [];
  const repo = repos.find(({ id }) => id === repoId);
  const [against, setAgainst] = useState(repo?.freshness.uncommittedFiles ? 'HEAD' : 'previous');
  const [diffed, setDiffed] = useState<string>();
  const { value: changes, failure } = useLoaded(
    (signal) => tidemark.changes(repoId, { against, signal }),
    [repoId, against, repo?.index?.builtAt],
  );
  if (!repo) return null;
  return (
    <Dialog title={`Changes in ${repo.name}`} size="wide" onClose={close}>
      {diffed ? (
        <>
          <div className="row">
            <button type="button" onClick={() => setDiffed(undefined)}>
              Back to the list
            </button>
            <PathLabel path={diffed} />
          </div>
          <DiffView repoId={repoId} path={diffed} against={against} />
        </>
      ) : (
        <label className="check">
          Against
          <select value={against} onChange={({ target }) => setAgainst(target.value)}>
            <option value="previous">the index before the last build</option>
            {repo.freshness.uncommittedFiles !== undefined && <option value="HEAD">HEAD (uncommitted work)</option>}
            {repos
              .filter((other) => other !== repo && other.index)
              .map(({ id, name, ref }) => (
                <option key={id} value={id}>
                  {name} {ref}
                </option>
              ))}
          </select>
        </label>
      )}
      <section hidden={diffed !== undefined}>
        <Progress loaded={{ value: changes, failure }} />
        {changes && <ChangeLists repo={repo} changes={changes} showDiff={setDiffed} close={close} />}
      </section>
    </Dialog>
  );
}

function ChangeLists({
  repo,
  changes,
  showDiff,
  close,
}: {
  repo: Repo;
  changes: Changes;
  showDiff(path: string): void;
  close(): void;
}): ReactNode {
  const { files, symbols, affected, affectedFiles } = changes;
  const dependencies = { ...changes.dependencies, modified: [] };
  if (deltaSize(files) === 0) return <p>No indexed file differs.</p>;
  const rows = <T,>(
    items: ReturnType<typeof changesIn<T>>,
    pathOf: (item: T) => string,
    label?: (item: T) => ReactNode,
  ): ReactNode => (
    <Paged items={items}>
      {({ change, item }) => (
        <li key={change + JSON.stringify(item)}>
          <ChangeBadge change={change} />
          <button type="button" className="quiet place" title="Show the diff" onClick={() => showDiff(pathOf(item))}>
            {label?.(item) ?? <PathLabel path={pathOf(item)} />}
          </button>
        </li>
      )}
    </Paged>
  );
  return (
    <Tabs
      tabs={{
        [`Files ${deltaSize(files)}`]: rows(changesIn(files), (path) => path),
        [`Symbols ${deltaSize(symbols)}`]: rows(
          changesIn(symbols),
          ({ path }) => path,
          (symbol) => (
            <>
              <code className="clipped">{qualifiedName(symbol)}</code>
              <PathLabel path={symbol.path} />
            </>
          ),
        ),
        [`Dependencies ${deltaSize(dependencies)}`]: rows(
          changesIn(dependencies),
          ({ from }) => from,
          ({ from, to }) => (
            <>
              <PathLabel path={from} /> → <PathLabel path={to} />
            </>
          ),
        ),
        [`Affected ${affected.length}`]: (
          <Impact repoId={repo.id} affected={affected} files={affectedFiles} onOpen={close} />
        ),
      }}
    />
  );
}
