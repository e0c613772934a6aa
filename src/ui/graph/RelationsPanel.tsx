import { Waypoints, X } from 'lucide-react';
import { type ComponentProps, type ReactNode, useState } from 'react';
import { tidemark } from '../../client/page-api';
import type { Place, Repo } from '../../engine/api';
import { useLoaded } from '../controls/hooks';
import { IconButton } from '../controls/IconButton';
import { Paged } from '../controls/Paged';
import { Problem } from '../controls/Problem';
import { Tabs } from '../controls/Tabs';
import { Impact } from './Impact';
import { showMap } from './open';
import { fullName, PlaceLink } from './PlaceLink';
import './graph.css';

interface Props {
  repo: Repo;
  /** A file, or the definitions that a name may stand for. */
  targets: (Place & { resolved?: boolean })[];
  onClose(): void;
}

export function RelationsPanel({ repo, targets, onClose }: Props): ReactNode {
  const [target, setTarget] = useState(targets[0]);
  const line = target.kind === 'file' ? undefined : target.line;
  const { value: found, failure } = useLoaded(
    () => tidemark.neighbourhood(repo.id, target.path, line),
    [repo.id, repo.index?.merkleRoot, target],
  );
  const list = (places: ComponentProps<typeof PlaceLink>['place'][], onClick?: (place: Place) => void): ReactNode =>
    places.length === 0 ? (
      <p className="dim">None found.</p>
    ) : (
      <Paged items={places}>
        {(place) => (
          <li key={JSON.stringify(place)}>
            <PlaceLink repoId={repo.id} place={place} onClick={() => onClick?.(place)} />
          </li>
        )}
      </Paged>
    );
  const impact = found && <Impact repoId={repo.id} affected={found.impact} />;
  const tabs: Record<string, ReactNode> | undefined =
    found &&
    (line === undefined
      ? { 'Used by': list(found.callers), 'Depends on': list(found.callees), Impact: impact }
      : {
          References: (
            <>
              <h4>{targets.length > 1 ? 'Possible definitions' : 'Definition'}</h4>
              {list(targets, setTarget)}
              <h4>
                References <span className="dim">{found.references.length}</span>
              </h4>
              {list(found.references)}
            </>
          ),
          Callers: list(found.callers),
          Callees: list(found.callees),
          Impact: impact,
        });
  return (
    <section className="relations" aria-label="Relations">
      <header className="pane-header">
        <span className="dim">{target.kind}</span>
        <code className="grow clipped">{fullName(target)}</code>
        <IconButton icon={Waypoints} label="Show as a map" onClick={() => showMap(repo.id, target)} />
        <IconButton icon={X} label="Close relations" onClick={onClose} />
      </header>
      <div className="relations-body">
        <Problem message={failure?.message} />
        {tabs && <Tabs tabs={tabs} />}
      </div>
    </section>
  );
}
