import { FolderTree, ListTree, Network, TextSearch, X } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { tidemark } from '../../client/page-api';
import { closeFile, type LineRange, navigate } from '../../client/view';
import { fileName } from '../../core/paths';
import type { Place, Repo } from '../../engine/api';
import { useAction, useLoaded, useObserved } from '../controls/hooks';
import { IconButton } from '../controls/IconButton';
import { PathLabel } from '../controls/PathLabel';
import { Problem } from '../controls/Problem';
import { FileTree } from '../files/FileTree';
import { UpstreamMark } from '../freshness/UpstreamMark';
import { viewOf } from '../graph/PlaceLink';
import { RelationsPanel } from '../graph/RelationsPanel';
import { ExcerptActions } from '../search/ExcerptActions';
import { CodeView, type CodeViewHandle } from './CodeView';
import { Outline } from './Outline';
import { sidePanel } from './side-panel';

interface Props {
  repo: Repo;
  path: string;
  lines: LineRange | undefined;
}

export default function Viewer({ repo, path, lines }: Props): ReactNode {
  const { value: file, failure } = useLoaded(
    () => tidemark.readFile(repo.id, path),
    [repo.id, path, repo.index?.builtAt, repo.freshness.checkedAt, repo.freshness.changedFiles],
  );
  const side = useObserved(sidePanel);
  const [targets, setTargets] = useState<Place[]>();
  const code = useRef<CodeViewHandle>(null);
  const lookUp = useAction(async (line: number, column: number, jump: boolean) => {
    const found = await tidemark.definitionAt(repo.id, path, line, column);
    if (jump && found.length > 0) navigate(viewOf(repo.id, found[0]));
    else if (found.length > 0) setTargets(found);
  });
  const toggle = (which: typeof side): void => sidePanel.set(side === which ? undefined : which);
  const [startLine, endLine] = lines ?? [1, file?.text.trimEnd().split('\n').length ?? 1];

  return (
    <section className="viewer" aria-label="File">
      <header className="pane-header">
        <IconButton icon={FolderTree} label="File tree" aria-pressed={side === 'tree'} onClick={() => toggle('tree')} />
        <IconButton
          icon={ListTree}
          label="Outline"
          aria-pressed={side === 'outline'}
          onClick={() => toggle('outline')}
        />
        <PathLabel path={path} />
        {file && <UpstreamMark upstream={file.upstream} />}
        <span className="grow" />
        <span className="viewer-actions">
          {file && (
            <ExcerptActions
              repo={repo}
              excerpt={{
                ...file,
                startLine,
                endLine,
                text: file.text
                  .split('\n')
                  .slice(startLine - 1, endLine)
                  .join('\n'),
              }}
            />
          )}
          <IconButton
            icon={Network}
            label="What uses this file"
            onClick={() => setTargets([{ name: fileName(path), kind: 'file', path, line: 1 }])}
          />
          <IconButton icon={TextSearch} label="Find in file" onClick={() => code.current?.find()} />
        </span>
        <IconButton icon={X} label="Close file" onClick={closeFile} />
      </header>
      {failure && !repo.index ? (
        <p className="notice">This file opens when the repo has been indexed.</p>
      ) : (
        <Problem message={(failure ?? lookUp.failure)?.message} />
      )}
      <div className="viewer-body">
        {side && (
          <nav className="viewer-side" aria-label={side === 'tree' ? 'Files' : 'Outline'}>
            {side === 'tree' && <FileTree repo={repo} current={path} />}
            {side === 'outline' && file && (
              <Outline
                definitions={file.definitions}
                onChoose={(chosen) => chosen.kind !== 'section' && setTargets([{ ...chosen, path }])}
              />
            )}
          </nav>
        )}
        {file && (
          <CodeView
            ref={code}
            key={file.path}
            file={file}
            lines={file.path === path ? lines : undefined}
            onName={lookUp.run}
          />
        )}
      </div>
      {targets && (
        <RelationsPanel
          key={JSON.stringify(targets)}
          repo={repo}
          targets={targets}
          onClose={() => setTargets(undefined)}
        />
      )}
    </section>
  );
}
