import { ChevronDown, ChevronRight } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { groupBy } from '../../core/collections';
import { fileName, isWithin } from '../../core/paths';
import type { Repo } from '../../engine/api';
import { Paged } from '../controls/Paged';
import { reveal } from '../controls/reveal';
import { ViewLink } from '../controls/ViewLink';
import { useIndexedPaths } from './use-paths';

export function FileTree({ repo, current }: { repo: Repo; current: string }): ReactNode {
  const files = useIndexedPaths([repo]);
  const paths = useMemo(() => files?.map(({ path }) => path) ?? [], [files]);
  return <Children repoId={repo.id} current={current} depth={0} paths={paths} />;
}

interface Props {
  repoId: string;
  current: string;
  /** How many folders the paths share. */
  depth: number;
  paths: string[];
}

function Children({ depth, paths, ...shared }: Props): ReactNode {
  const children = useMemo(() => {
    const grouped = [...groupBy(paths, (path) => path.split('/', depth + 1).join('/'))];
    return grouped.sort(([a, [inA]], [b, [inB]]) => Number(a === inA) - Number(b === inB));
  }, [paths, depth]);
  return (
    <Paged items={children} atLeast={children.findIndex(([path]) => isWithin(shared.current, path)) + 1}>
      {([path, inside]) => (
        <li key={path}>
          {path === inside[0] ? (
            <ViewLink
              className="tree-row nested"
              ref={path === shared.current ? reveal : undefined}
              aria-current={path === shared.current || undefined}
              to={{ in: shared.repoId, file: path, lines: undefined }}
            >
              <span className="clipped">{fileName(path)}</span>
            </ViewLink>
          ) : (
            <Folder {...shared} path={path} depth={depth + 1} paths={inside} />
          )}
        </li>
      )}
    </Paged>
  );
}

function Folder({ path, ...inside }: Props & { path: string }): ReactNode {
  const holdsCurrent = isWithin(inside.current, path);
  const [isOpen, setOpen] = useState(holdsCurrent);
  // A folder expands when a file in it is opened. It never collapses by itself, or the tree would jump.
  const [openedFor, setOpenedFor] = useState(inside.current);
  if (openedFor !== inside.current) {
    setOpenedFor(inside.current);
    if (holdsCurrent) setOpen(true);
  }
  return (
    <>
      <button type="button" className="quiet tree-row" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        {isOpen ? <ChevronDown size={13} /> : <ChevronRight size={13} />}
        <span className="clipped">{fileName(path)}</span>
      </button>
      {isOpen && <Children {...inside} />}
    </>
  );
}
