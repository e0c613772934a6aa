import type { ReactNode } from 'react';
import { qualifiedName } from '../../core/chunking/outline';
import { uncertaintyLabel } from '../../core/wording';
import type { Place } from '../../engine/api';
import { PathLabel } from '../controls/PathLabel';
import { ViewLink } from '../controls/ViewLink';
import { viewOf } from './links';

interface Props {
  repoId: string;
  place: Place & { resolved?: boolean; isImporter?: boolean; text?: string };
  /** Replaces the default badge, which says how certain the link is. */
  badge?: string;
  /** The revision that the line number refers to, if that is not the index. */
  at?: string;
  onClick?(): void;
}

export function PlaceLink({ repoId, place, badge = uncertaintyLabel(place), at, onClick }: Props): ReactNode {
  const isFile = place.kind === 'file';
  return (
    <ViewLink className="place" to={{ ...viewOf(repoId, place), at }} onClick={onClick}>
      {!isFile && <code className="clipped">{place.text ?? qualifiedName(place)}</code>}
      {badge && <span className="badge">{badge}</span>}
      <PathLabel path={place.path} line={isFile ? undefined : place.line} />
    </ViewLink>
  );
}
