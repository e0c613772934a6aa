/** A comparison's files, commits, symbols and dependencies. */
import { type ReactNode, useState } from 'react';
import { qualifiedName } from '../../core/chunking/outline';
import type { Failure } from '../../core/errors';
import { pathTest } from '../../core/query/filters';
import { deltaSize } from '../../core/snapshot/merkle';
import { grouped } from '../../core/wording';
import type { ChangedFile, Changes, Comparison, Repo } from '../../engine/api';
import { Paged } from '../controls/Paged';
import { PathLabel } from '../controls/PathLabel';
import { reveal } from '../controls/reveal';
import { Tabs } from '../controls/Tabs';
import { ViewLink } from '../controls/ViewLink';
import { changesIn } from '../files/ChangedFiles';
import { Progress } from '../graph/Progress';
import { CommitRow } from './CommitRow';

const LETTERS = { added: ['A', 'good'], modified: ['M', 'warn'], removed: ['D', 'bad'], renamed: ['R', ''] };

interface FileFilter {
  typed: string;
  type(typed: string): void;
  files: ChangedFile[];
}

export function useFileFilter(all: ChangedFile[]): FileFilter {
  const [typed, type] = useState('');
  const test = pathTest(typed.trim());
  return {
    typed,
    type,
    files: typed.trim() ? all.filter(({ path, oldPath = path }) => test(path) || test(oldPath)) : all,
  };
}

export function LineCounts({ additions, deletions }: Pick<ChangedFile, 'additions' | 'deletions'>): ReactNode {
  return (
    <span className="line-counts figures">
      {additions ? <ins>+{grouped(additions)}</ins> : null} {deletions ? <del>−{grouped(deletions)}</del> : null}
    </span>
  );
}

function ChangeMark({ change }: { change: ChangedFile['change'] }): ReactNode {
  const [letter, tone] = LETTERS[change];
  return (
    <abbr className={`change-mark ${tone}`} title={change}>
      {letter}
    </abbr>
  );
}

interface Props {
  repo: Repo;
  comparison: Comparison;
  changes: { value?: Changes; failure?: Failure };
  filter: FileFilter;
  current: ChangedFile | undefined;
  /** The user chose `current`. A default is not scrolled into view, since that would move a narrow page. */
  isChosen: boolean;
}

export function ChangeLists({
  repo,
  comparison: { files, commits, commitCount },
  changes,
  filter,
  current,
  isChosen,
}: Props): ReactNode {
  const { value, failure } = changes;
  const fileList = (
    <>
      <input
        aria-label="Filter the files"
        placeholder="Filter the files"
        value={filter.typed}
        spellCheck={false}
        onChange={({ target }) => filter.type(target.value)}
      />
      {filter.files.length === 0 && filter.typed && <p className="dim">No changed file matches.</p>}
      <Paged items={filter.files} atLeast={current && filter.files.indexOf(current) + 1}>
        {(file) => (
          <li key={file.path}>
            <ViewLink
              className="change"
              aria-current={file === current || undefined}
              ref={file === current && isChosen ? reveal : undefined}
              to={{ diff: file.path, line: undefined }}
            >
              <ChangeMark change={file.change} />
              <PathLabel path={file.path} />
              <LineCounts {...file} />
            </ViewLink>
          </li>
        )}
      </Paged>
    </>
  );
  const commitList = (
    <>
      <Paged items={commits}>{(commit) => <CommitRow key={commit.id} repo={repo} commit={commit} />}</Paged>
      {commits.length < commitCount && <p className="dim">Only the newest {grouped(commits.length)} are listed.</p>}
    </>
  );
  return (
    <nav className="compare-lists" aria-label="Changes">
      <Tabs
        tabs={{
          [`Files ${files.length}`]: fileList,
          ...(commitCount > 0 && { [`Commits ${commitCount}`]: commitList }),
          [`Symbols ${value ? deltaSize(value.symbols) : ''}`]: value ? (
            <Symbols changes={value} files={files} />
          ) : (
            <Progress loaded={{ failure }} />
          ),
        }}
      />
    </nav>
  );
}

function Symbols({ changes: { symbols, dependencies }, files }: { changes: Changes; files: ChangedFile[] }): ReactNode {
  const places = new Map(files.flatMap(({ path, oldPath = path }, i) => [[path, i] as const, [oldPath, i] as const]));
  const rows = changesIn(symbols).sort(
    (a, b) => (places.get(a.item.path) ?? 0) - (places.get(b.item.path) ?? 0) || a.item.line - b.item.line,
  );
  const imports = changesIn({ ...dependencies, modified: [] });
  return (
    <>
      <Paged items={rows}>
        {({ change, item }, i) => (
          <li key={`${change} ${item.path} ${item.line} ${item.name}`}>
            {item.path !== rows[i - 1]?.item.path && (
              <div className="symbols-of">
                <PathLabel path={item.path} />
              </div>
            )}
            <ViewLink
              className="change"
              to={{ diff: item.path, line: `${change === 'removed' ? 'L' : 'R'}${item.line}` }}
            >
              <ChangeMark change={change} />
              <code className="clipped">{qualifiedName(item)}</code>
              {item.signature && (
                <span className="badge warn" title={`${item.signature.before}\n→ ${item.signature.after}`}>
                  signature
                </span>
              )}
            </ViewLink>
          </li>
        )}
      </Paged>
      {imports.length > 0 && <h4>Dependencies {imports.length}</h4>}
      <Paged items={imports}>
        {({ change, item: { from, to } }) => (
          <li key={`${from} ${to}`} className="change">
            <ChangeMark change={change} />
            <PathLabel path={from} /> → <PathLabel path={to} />
          </li>
        )}
      </Paged>
    </>
  );
}
