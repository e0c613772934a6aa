import { type ReactNode, useState } from 'react';
import { isOnDaemon } from '../../client/host';
import { tidemark } from '../../client/page-api';
import { tidyPath } from '../../core/paths';
import { grouped } from '../../core/wording';
import type { FileEntry, Repo } from '../../engine/api';
import { useLoaded } from '../controls/hooks';
import { Paged } from '../controls/Paged';
import { PathLabel } from '../controls/PathLabel';
import { Problem } from '../controls/Problem';
import { ViewLink } from '../controls/ViewLink';
import { HIDDEN_NAMES } from './hidden-names';

const STATUSES = ['all', 'indexed', 'skipped', 'failed'] as const;
type Status = (typeof STATUSES)[number];
const TONES = { indexed: 'good', skipped: '', failed: 'bad' };

/** A skipped folder's files are not listed, so a path inside it matches the folder's own entry. */
function matchesPath({ path }: FileEntry, typed: string): boolean {
  const [entry, wanted] = [path.toLowerCase(), tidyPath(typed).toLowerCase()];
  return entry.includes(wanted) || (entry.endsWith('/') && wanted.startsWith(entry));
}

export function FilesView({ repo, first, close }: { repo: Repo; first: Status; close(): void }): ReactNode {
  const { value: files, failure } = useLoaded(() => tidemark.files(repo.id), [repo.id, repo.index?.builtAt]);
  const [typed, setTyped] = useState('');
  const [status, setStatus] = useState(first);
  const matching = files?.filter((file) => matchesPath(file, typed)) ?? [];
  const having = (wanted: typeof status): FileEntry[] =>
    matching.filter((file) => wanted === 'all' || file.status === wanted);
  return (
    <section>
      <div className="row">
        <input
          className="grow"
          type="search"
          aria-label="Path"
          placeholder="Why is a file missing? Type its path"
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
        {STATUSES.map((name) => (
          <button
            key={name}
            type="button"
            className="quiet"
            aria-pressed={name === status}
            onClick={() => setStatus(name)}
          >
            {name} {grouped(having(name).length)}
          </button>
        ))}
      </div>
      <Problem message={failure?.message} />
      {files && matching.length === 0 && (
        <p role="status">
          The source had no such path{repo.root && ` under ${repo.root}/`} when this index was built. If the file is
          new, update the repo.
        </p>
      )}
      <Paged items={having(status)}>
        {({ path, status, reason }) => (
          <li key={path}>
            <span className={`badge ${TONES[status]}`}>{status}</span>
            {status === 'indexed' ? (
              <ViewLink to={{ in: repo.id, file: path, lines: undefined }} onClick={close}>
                <PathLabel path={path} />
              </ViewLink>
            ) : (
              <PathLabel path={path} />
            )}
            {reason && <span className="dim reason">{reason}</span>}
          </li>
        )}
      </Paged>
      {repo.source.kind === 'folder' && !isOnDaemon && <p className="dim">{HIDDEN_NAMES}</p>}
    </section>
  );
}
