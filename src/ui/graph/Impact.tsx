import type { ReactNode } from 'react';
import { groupBy } from '../../core/collections';
import { counted, doubtAbout } from '../../core/wording';
import type { Affected, AffectedFile } from '../../engine/api';
import { Paged } from '../controls/Paged';
import { PathLabel } from '../controls/PathLabel';
import { PlaceLink } from './PlaceLink';

/** Up to this many places, every file starts open. */
const FEW = 12;

interface Props {
  repoId: string;
  affected: Affected[];
  files: AffectedFile[];
  /** What to say if nothing is affected. */
  none: string;
  /** For a file whose lines are counted in another text than the index's. */
  revisionOf?(path: string): string | undefined;
}

const howFar = (distance: number): string => (distance === 1 ? 'directly' : `${distance} steps away`);

/** What depends on something, by file, with the tests to run set apart. */
export function Impact({ repoId, affected, files, none, revisionOf }: Props): ReactNode {
  if (affected.length === 0) return <p className="dim">{none}</p>;
  const byFile = groupBy(affected, ({ path }) => path);
  const groups = {
    'Affected files': files.filter(
      ({ path, hasTests }) => !hasTests || byFile.get(path)?.some(({ isTest }) => !isTest),
    ),
    'Tests to run': files.filter(({ hasTests }) => hasTests),
  };
  return Object.entries(groups).map(([title, group]) => (
    <div key={title} className="affected">
      <h4>
        {title} <span className="dim">{group.length}</span>
      </h4>
      <div className="group">
        <Paged items={group}>
          {({ path, count, distance, resolved }) => (
            <li key={path}>
              <details className="grow" open={affected.length <= FEW}>
                <summary>
                  <PathLabel path={path} />
                  <span className="dim reach">
                    {counted(count, 'place')}, {count > 1 && 'the nearest '}
                    {howFar(distance)} {!resolved && <span className="badge">likely</span>}
                  </span>
                </summary>
                <Paged items={byFile.get(path) ?? []}>
                  {(place) => (
                    <li key={`${place.line} ${place.name}`}>
                      <PlaceLink
                        repoId={repoId}
                        place={place}
                        at={revisionOf?.(path)}
                        badge={[place.distance > 1 && howFar(place.distance), doubtAbout(place)]
                          .filter(Boolean)
                          .join(', ')}
                      />
                    </li>
                  )}
                </Paged>
              </details>
            </li>
          )}
        </Paged>
      </div>
    </div>
  ));
}
