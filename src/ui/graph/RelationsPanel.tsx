import { History, Waypoints, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { navigate } from '../../client/view';
import { qualifiedName } from '../../core/chunking/outline';
import type { Neighbourhood, Place, Related, Repo } from '../../engine/api';
import { useLoaded } from '../controls/hooks';
import { IconButton } from '../controls/IconButton';
import { Paged } from '../controls/Paged';
import { Tabs } from '../controls/Tabs';
import { hasHistory, logView } from '../history/links';
import { CallPathForm } from './CallPathForm';
import { CallTree } from './CallTree';
import { Impact } from './Impact';
import { showMap } from './open';
import { PlaceLink } from './PlaceLink';
import { Progress } from './Progress';
import { ReferenceCounts, References } from './References';
import { surroundingsOf } from './surroundings';
import './graph.css';

interface Props {
  repo: Repo;
  /** A file, or the definitions that a name may stand for. */
  targets: (Place & Partial<Related>)[];
  onClose(): void;
}

export function RelationsPanel({ targets, ...props }: Omit<Props, 'targets'> & Partial<Props>): ReactNode {
  return targets && <Choice key={JSON.stringify(targets)} {...props} targets={targets} />;
}

function Choice(props: Props): ReactNode {
  const [target, setTarget] = useState(props.targets[0]);
  // The key keeps one symbol's lines from being shown under the name of the next.
  return <Relations key={JSON.stringify(target)} {...props} target={target} choose={setTarget} />;
}

function Relations({
  repo,
  targets,
  onClose,
  target,
  choose,
}: Props & { target: Place; choose(place: Place): void }): ReactNode {
  const loaded = useLoaded(
    (signal) => surroundingsOf(repo.id, target, { depth: 0, signal }),
    [repo.id, repo.index?.merkleRoot],
  );
  const place = loaded.value?.place;
  const list = (places: Props['targets'], onClick?: (place: Place) => void): ReactNode => (
    <Paged items={places}>
      {(place) => (
        <li key={JSON.stringify(place)}>
          <PlaceLink repoId={repo.id} place={place} onClick={() => onClick?.(place)} />
        </li>
      )}
    </Paged>
  );
  const tabsOf = (found: Neighbourhood): Record<string, ReactNode> => {
    const [callers, callees] = (['callers', 'callees'] as const).map((direction) => (
      <CallTree key={direction} repoId={repo.id} direction={direction} found={found} />
    ));
    const impact = <LoadedImpact repo={repo} found={found} />;
    if (found.place.kind === 'file') return { 'Used by': callers, 'Depends on': callees, Impact: impact };
    return {
      References: (
        <>
          <h4>{targets.length > 1 ? 'Possible definitions' : 'Definition'}</h4>
          {list(targets, choose)}
          <References repoId={repo.id} uses={found} />
        </>
      ),
      Callers: callers,
      Callees: callees,
      ...(found.implementations.length > 0 && { Implementations: list(found.implementations) }),
      Impact: impact,
      Path: <CallPathForm repoId={repo.id} place={found.place} />,
    };
  };
  return (
    <section className="relations" aria-label="Relations">
      <header className="pane-header">
        <span className="dim">{target.kind}</span>
        <code className="clipped">{qualifiedName(target)}</code>
        {loaded.value && target.kind !== 'file' && <ReferenceCounts uses={loaded.value} />}
        <span className="grow" />
        {hasHistory(repo) && place && place.kind !== 'file' && (
          <IconButton
            icon={History}
            label="Log of this symbol"
            onClick={() =>
              navigate(
                logView(repo.id, {
                  path: place.path,
                  lines: [place.line, place.endLine ?? place.line],
                  name: qualifiedName(place),
                }),
              )
            }
          />
        )}
        <IconButton icon={Waypoints} label="Show as a map" onClick={() => showMap(repo.id, target)} />
        <IconButton icon={X} label="Close relations" onClick={onClose} />
      </header>
      <div className="relations-body">
        <Progress loaded={loaded} />
        {loaded.value && <Tabs tabs={tabsOf(loaded.value)} />}
      </div>
    </section>
  );
}

/** It reads far more code than the other tabs do, so it waits until it is shown. */
function LoadedImpact({ repo, found }: { repo: Repo; found: Neighbourhood }): ReactNode {
  const { value, failure } = useLoaded((signal) => surroundingsOf(repo.id, found.place, { signal }), [repo.id, found]);
  const notices = value?.notices.filter((notice) => !found.notices.includes(notice));
  return (
    <>
      <Progress loaded={{ value: notices && { notices }, failure }} />
      {value && (
        <Impact
          repoId={repo.id}
          affected={value.impact}
          files={value.affectedFiles}
          none="No use is linked to it, and no file imports its file."
        />
      )}
    </>
  );
}
