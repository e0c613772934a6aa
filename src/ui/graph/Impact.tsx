import type { ReactNode } from 'react';
import { groupBy } from '../../core/collections';
import type { Affected } from '../../engine/api';
import { Paged } from '../controls/Paged';
import { PlaceLink } from './PlaceLink';

/** What depends on something, by distance, with tests set apart. */
export function Impact({
  repoId,
  affected,
  onOpen,
}: {
  repoId: string;
  affected: Affected[];
  onOpen?(): void;
}): ReactNode {
  if (affected.length === 0) return <p className="dim">Nothing in this repo is known to depend on it.</p>;
  const heading = ({ isTest, distance }: Affected): string =>
    isTest ? 'Tests' : distance === 1 ? 'Directly' : `${distance} steps away`;
  return [
    ...groupBy(
      affected.toSorted((a, b) => Number(a.isTest) - Number(b.isTest)),
      heading,
    ),
  ].map(([title, places]) => (
    <div key={title}>
      <h4>
        {title} <span className="dim">{places.length}</span>
      </h4>
      <Paged items={places}>
        {(place) => (
          <li key={`${place.path} ${place.line} ${place.name}`}>
            <PlaceLink repoId={repoId} place={place} onClick={onOpen} />
          </li>
        )}
      </Paged>
    </div>
  ));
}
