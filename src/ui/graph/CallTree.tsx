import { ChevronDown, ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { qualifiedName } from '../../core/chunking/outline';
import { counted } from '../../core/wording';
import type { Neighbourhood, Related } from '../../engine/api';
import { useLoaded } from '../controls/hooks';
import { Paged } from '../controls/Paged';
import { useVisitState } from '../controls/visit-hooks';
import { neighbourhoodOf } from './neighbourhood';
import { PlaceLink } from './PlaceLink';
import { Progress } from './Progress';

interface TreeProps {
  repoId: string;
  direction: 'callers' | 'callees';
  /** The places from the tree's root down to this list, which identify its expanded branches. */
  trail?: string;
}

/** Lists callers or callees. Each row expands to list its own. */
export function CallTree({ found, ...tree }: TreeProps & { found: Neighbourhood }): ReactNode {
  const places = found[tree.direction];
  const unsure = tree.direction === 'callers' ? found.unlinked.filter(({ why }) => why === 'ambiguous').length : 0;
  const lines = tree.direction === 'callers' ? found.references.length + found.unlinked.length : 0;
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
            {...tree}
          />
        )}
      </Paged>
      {places.length > 0 && unsure > 0 && (
        <p className="dim">{counted(unsure, 'more line')} could be this or a namesake.</p>
      )}
    </>
  );
}

function Branch({ place, ...tree }: TreeProps & { place: Related }): ReactNode {
  const trail = `${tree.trail} ${place.path}:${place.line}`;
  const [opened = [], setOpened] = useVisitState<string[]>('branches', `${tree.repoId} ${tree.direction}`);
  const isOpen = opened.includes(trail);
  const Chevron = isOpen ? ChevronDown : ChevronRight;
  return (
    <>
      <li>
        <button
          type="button"
          className="quiet twisty"
          aria-label={`${tree.direction === 'callers' ? 'Callers' : 'Callees'} of ${qualifiedName(place)}`}
          aria-expanded={isOpen}
          onClick={() => setOpened(isOpen ? opened.filter((one) => one !== trail) : [...opened, trail])}
        >
          <Chevron size={14} />
        </button>
        <PlaceLink repoId={tree.repoId} place={place} />
      </li>
      {isOpen && <Level place={place} {...tree} trail={trail} />}
    </>
  );
}

function Level({ place, ...tree }: TreeProps & { place: Related }): ReactNode {
  const loaded = useLoaded((signal) => neighbourhoodOf(tree.repoId, place, { depth: 0, signal }), [tree.repoId, place]);
  return (
    <li className="branch">
      {loaded.value ? <CallTree found={loaded.value} {...tree} /> : <Progress loaded={loaded} />}
    </li>
  );
}
