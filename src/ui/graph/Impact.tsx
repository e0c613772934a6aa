import type { ReactNode } from 'react';
import { groupBy } from '../../core/collections';
import { fileName } from '../../core/paths';
import { counted, uncertaintyLabel } from '../../core/wording';
import type { Affected, AffectedFile } from '../../engine/api';
import { Paged } from '../controls/Paged';
import { PathLabel } from '../controls/PathLabel';
import { PlaceLink } from './PlaceLink';

/** With at most this many affected places, every file starts expanded. */
const FEW = 12;

interface Props {
  repoId: string;
  affected: Affected[];
  files: AffectedFile[];
  tests: string[];
  /** What to say if nothing is affected. */
  none: string;
  /** Returns the revision that a file's line numbers refer to, if that is not the index. */
  revisionOf?(path: string): string | undefined;
}

const howFar = (distance: number): string => (distance === 1 ? 'directly' : `${distance} steps away`);

/** Lists the affected code by file, and the tests to run separately. */
export function Impact({ repoId, affected, files, tests, none, revisionOf }: Props): ReactNode {
  if (affected.length + tests.length === 0) return <p className="dim">{none}</p>;
  const placesByPath = groupBy(affected, ({ path }) => path);
  const fileByPath = new Map(files.map((file) => [file.path, file]));
  const hasSource = ({ path, hasTests }: AffectedFile): boolean =>
    !hasTests || Boolean(placesByPath.get(path)?.some(({ isTest }) => !isTest));
  const groups = { 'Affected files': files.filter(hasSource).map(({ path }) => path), 'Tests to run': tests };

  const placesOf = ({ path, count, distance, resolved }: AffectedFile): ReactNode => (
    <details className="grow" open={affected.length <= FEW}>
      <summary>
        <PathLabel path={path} />
        <span className="dim reach">
          {counted(count, 'place')}, {count > 1 && 'the nearest '}
          {howFar(distance)} {!resolved && <span className="badge">likely</span>}
        </span>
      </summary>
      <Paged items={placesByPath.get(path) ?? []}>
        {(place) => (
          <li key={`${place.line} ${place.name}`}>
            <PlaceLink
              repoId={repoId}
              place={place}
              at={revisionOf?.(path)}
              badge={[place.distance > 1 && howFar(place.distance), uncertaintyLabel(place)].filter(Boolean).join(', ')}
            />
          </li>
        )}
      </Paged>
    </details>
  );
  // A test that has changed, or that only names the changed code, may have no entry in `files`.
  const rowOf = (path: string, file = fileByPath.get(path)): ReactNode =>
    file ? (
      placesOf(file)
    ) : (
      <PlaceLink
        repoId={repoId}
        place={{ kind: 'file', name: fileName(path), path, line: 1 }}
        at={revisionOf?.(path)}
      />
    );
  return Object.entries(groups).map(([title, paths]) => (
    <div key={title} className="affected">
      <h4>
        {title} <span className="dim">{paths.length}</span>
      </h4>
      <div className="group">
        <Paged items={paths}>{(path) => <li key={path}>{rowOf(path)}</li>}</Paged>
      </div>
    </div>
  ));
}
