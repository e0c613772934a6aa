import { ScanSearch, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { tidemark } from '../../client/page-api';
import { findSimilar, type LineRange, navigate } from '../../client/view';
import type { Repo } from '../../engine/api';
import { useLoaded } from '../controls/hooks';
import { IconButton } from '../controls/IconButton';
import { PathLabel } from '../controls/PathLabel';
import { Problem } from '../controls/Problem';
import { UpstreamMark } from '../freshness/UpstreamMark';
import { CodeView } from './CodeView';
import './viewer.css';

interface Props {
  repo: Repo;
  path: string;
  lines: LineRange | undefined;
}

export default function Viewer({ repo, path, lines }: Props): ReactNode {
  const { value: file, failure } = useLoaded(
    () => tidemark.readFile(repo.id, path),
    [repo.id, path, repo.index?.builtAt, repo.freshness.checkedAt],
  );
  return (
    <section className="viewer" aria-label="File">
      <header className="pane-header">
        <PathLabel path={path} />
        {file && <UpstreamMark upstream={file.upstream} />}
        <span className="grow" />
        {lines && (
          <IconButton
            icon={ScanSearch}
            label="Find code similar to the chosen lines"
            onClick={() => findSimilar(repo, path, lines)}
          />
        )}
        <IconButton
          icon={X}
          label="Close file"
          onClick={() => navigate({ in: undefined, file: undefined, lines: undefined })}
        />
      </header>
      <Problem message={failure?.message} />
      {file && <CodeView key={file.path} file={file} lines={file.path === path ? lines : undefined} />}
    </section>
  );
}
