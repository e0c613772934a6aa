import { ChevronDown, ChevronUp, Columns2, FileText } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { Observable } from '../../client/observable';
import { tidemark } from '../../client/page-api';
import { navigate } from '../../client/view';
import type { ChangedFile, CompareOptions, Comparison, Repo } from '../../engine/api';
import { useAction, useObserved } from '../controls/hooks';
import { IconButton } from '../controls/IconButton';
import { Notice } from '../controls/Notice';
import { PathLabel } from '../controls/PathLabel';
import { Problem } from '../controls/Problem';
import { useVisitState } from '../controls/visit-hooks';
import { viewOf } from '../graph/links';
import { type Relations, RelationsPanel } from '../graph/RelationsPanel';
import { LineCounts } from './ChangeLists';
import { DiffView, type NameInDiff } from './DiffView';
import { looksUnchanged } from './diff-rows';
import { useHistory } from './HistoryStatus';

const isSideBySide = new Observable(false);

interface Props {
  repo: Repo;
  sides: CompareOptions;
  comparison: Comparison;
  file: ChangedFile;
  /** The files that the Next and Previous buttons step through. */
  files: ChangedFile[];
  line: string | undefined;
}

export function FileDiffPane({ repo, sides, comparison, file, files, line }: Props): ReactNode {
  const { path, oldPath, change } = file;
  const {
    value: diff,
    failure,
    retry,
  } = useHistory((signal) => tidemark.diff(repo.id, path, { ...sides, oldPath, signal }), [comparison]);
  const subject = JSON.stringify([repo.id, sides, path]);
  const hasUnseenChanges = useMemo(() => diff && looksUnchanged(diff), [diff]);
  const isSplit = useObserved(isSideBySide);
  const [relations, setRelations] = useVisitState<Relations>('diff-relations', subject);
  const lookUp = useAction(async ({ name, side, line, column, jump }: NameInDiff) => {
    // A name can be resolved only if this side's text is the indexed one. Otherwise it is looked up by name.
    const indexed = await tidemark.readFile(repo.id, path).catch(() => undefined);
    const found =
      indexed?.text === diff?.[side]
        ? await tidemark.definitionAt(repo.id, path, line, column)
        : (await tidemark.symbol(repo.id, name)).definitions.map((place) => ({ ...place, resolved: false }));
    if (found.length === 0) setRelations({ targets: [{ name, kind: 'name', path, line }] });
    else if (jump) navigate(viewOf(repo.id, found[0]));
    else setRelations({ targets: found });
  });
  const step = (by: number) => {
    const next = files[files.indexOf(file) + by];
    return { disabled: !next, onClick: () => navigate({ diff: next.path, line: undefined }, { replace: true }) };
  };
  const open = (): void => navigate({ in: repo.id, file: path, lines: undefined, at: sides.head });
  const sameLines = oldPath
    ? 'It was renamed, and its lines are the same.'
    : change === 'modified'
      ? 'Its lines are the same. It differs in its mode, in how it is saved, or in a notebook’s outputs.'
      : 'It is empty.';
  return (
    <section className="file-diff" aria-label="Diff">
      <header className="pane-header">
        {oldPath && (
          <>
            <PathLabel path={oldPath} /> →
          </>
        )}
        <PathLabel path={path} />
        <LineCounts {...file} />
        <span className="grow" />
        <IconButton icon={FileText} label="Open the file" disabled={change === 'removed'} onClick={open} />
        <IconButton
          icon={Columns2}
          label="Side by side"
          aria-pressed={isSplit}
          onClick={() => isSideBySide.set(!isSplit)}
        />
        <IconButton icon={ChevronUp} label="Previous file (p)" id="previous-file" {...step(-1)} />
        <IconButton icon={ChevronDown} label="Next file (n)" id="next-file" {...step(1)} />
      </header>
      <Problem message={(failure ?? lookUp.failure)?.message}>
        {failure && (
          <button type="button" onClick={retry}>
            Try again
          </button>
        )}
      </Problem>
      {hasUnseenChanges && (
        <Notice>
          Some lines differ only in what is not shown: a line end, a byte order mark, or bytes that are not UTF-8.
        </Notice>
      )}
      {diff && diff.hunks.length > 0 ? (
        <DiffView
          key={diff.after}
          subject={subject}
          path={path}
          diff={diff}
          isSplit={isSplit}
          line={line}
          onName={lookUp.run}
        />
      ) : (
        <p className="dim no-diff">{diff && (diff.whyNoDiff ? `No diff is shown. ${diff.whyNoDiff}.` : sameLines)}</p>
      )}
      {relations && <RelationsPanel repo={repo} relations={relations} onChange={setRelations} />}
    </section>
  );
}
