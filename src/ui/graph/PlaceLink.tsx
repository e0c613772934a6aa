import type { ReactNode } from 'react';
import type { View } from '../../client/view';
import type { Place } from '../../engine/api';
import { PathLabel } from '../controls/PathLabel';
import { ViewLink } from '../controls/ViewLink';

export function viewOf(repoId: string, { path, line, kind }: Place): Partial<View> {
  return { in: repoId, file: path, lines: kind === 'file' ? undefined : [line, line] };
}

export function fullName({ name, container }: Pick<Place, 'name' | 'container'>): string {
  return container ? `${container}.${name}` : name;
}

interface Props {
  repoId: string;
  place: Place & { resolved?: boolean; text?: string };
  onClick?(): void;
}

export function PlaceLink({ repoId, place, onClick }: Props): ReactNode {
  const isFile = place.kind === 'file';
  return (
    <ViewLink className="place" to={viewOf(repoId, place)} onClick={onClick}>
      {!isFile && <code className="clipped">{place.text ?? fullName(place)}</code>}
      {place.resolved === false && (
        <span className="badge" title="Matched by name only">
          guess
        </span>
      )}
      <PathLabel path={isFile ? place.path : `${place.path}:${place.line}`} />
    </ViewLink>
  );
}
