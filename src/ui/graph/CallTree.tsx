import { ChevronDown, ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { qualifiedName } from '../../core/chunking/outline';
import { counted } from '../../core/wording';
import type { Neighbourhood, Related } from '../../engine/api';
import { useLoaded } from '../controls/hooks';
import { Paged } from '../controls/Paged';
import { useDetail } from '../controls/visit-hooks';
import { PlaceLink } from './PlaceLink';
import { Progress } from './Progress';
import { surroundingsOf } from './surroundings';

interface Along {
  repoId: string;
  direction: 'callers' | 'callees';
  /** The places from the tree's root down to this list, which identify its expanded branches. */
  trail?: string;
}

/** Lists callers or callees. Each row expands to list its own. */
export function CallTree({ found, ...along }: Along & { found: Neighbourhood }): ReactNode {
  const places = found[along.direction];
  const unsure = along.direction === 'callers' ? found.unlinked.filter(({ why }) => why === 'ambiguous').length : 0;
  const lines = along.direction === 'callers' ? found.references.length + found.unlinked.length : 0;
  return (
    <>
      {places.length === 0 && (
        <p className="dim">
          {lines > 0 ? `None is linked, but ${counted(lines, 'line has', 'lines have')} this name.` : 'None found.'}
        </p>
      )}
      <Paged items={places}>
        {(place) => (
          <Branch
            key={`${place.path} ${place.line} ${place.name}`}
            place={place}
            trail={`${found.place.path}:${found.place.line}`}
            {...along}
          />
        )}
      </Paged>
      {places.length > 0 && unsure > 0 && (
        <p className="dim">{counted(unsure, 'more line')} could be this or a namesake.</p>
      )}
    </>
  );
}

function Branch({ place, ...along }: Along & { place: Related }): ReactNode {
  const trail = `${along.trail} ${place.path}:${place.line}`;
  const [opened = [], setOpened] = useDetail<string[]>('branches', `${along.repoId} ${along.direction}`);
  const isOpen = opened.includes(trail);
  const Chevron = isOpen ? ChevronDown : ChevronRight;
  return (
    <>
      <li>
        <button
          type="button"
          className="quiet twisty"
          aria-label={`${along.direction === 'callers' ? 'Callers' : 'Callees'} of ${qualifiedName(place)}`}
          aria-expanded={isOpen}
          onClick={() => setOpened(isOpen ? opened.filter((one) => one !== trail) : [...opened, trail])}
        >
          <Chevron size={14} />
        </button>
        <PlaceLink repoId={along.repoId} place={place} />
      </li>
      {isOpen && <Level place={place} {...along} trail={trail} />}
    </>
  );
}

function Level({ place, ...along }: Along & { place: Related }): ReactNode {
  const loaded = useLoaded(
    (signal) => surroundingsOf(along.repoId, place, { depth: 0, signal }),
    [along.repoId, place],
  );
  return (
    <li className="branch">
      {loaded.value ? <CallTree found={loaded.value} {...along} /> : <Progress loaded={loaded} />}
    </li>
  );
}
