import { History, Waypoints, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { navigate } from '../../client/view';
import { qualifiedName } from '../../core/chunking/outline';
import type { Neighbourhood, Place, Related, Repo } from '../../engine/api';
import { useLoaded } from '../controls/hooks';
import { IconButton } from '../controls/IconButton';
import { NameLabel } from '../controls/NameLabel';
import { Paged } from '../controls/Paged';
import { Tabs } from '../controls/Tabs';
import { useSavedScroll } from '../controls/visit-hooks';
import { versionOf } from '../files/indexed-file';
import { logView } from '../history/links';
import { CallPathForm } from './CallPathForm';
import { CallTree } from './CallTree';
import { Impact } from './Impact';
import { mapView } from './links';
import { NameLines } from './NameLines';
import { neighbourhoodOf } from './neighbourhood';
import { PlaceLink } from './PlaceLink';
import { Progress } from './Progress';
import { ReferenceCounts, References } from './References';
import { describeSymbol, SymbolCard } from './SymbolCard';
import './graph.css';

type Target = Place & Partial<Related>;

export interface Relations {
  /** A file, or a name's possible definitions, or one target of kind 'name' if the name has no definition. */
  targets: Target[];
  chosen?: number;
  /** The selected tab's index. The initial tab can be given by name, since its index varies. */
  tab?: number | 'Impact';
}

interface Props {
  repo: Repo;
  relations: Relations;
  /** Undefined closes the panel. */
  onChange(relations: Relations | undefined): void;
}

export function RelationsPanel(props: Props): ReactNode {
  const { repo, relations, onChange } = props;
  const target = relations.targets[relations.chosen ?? 0];
  const subject = JSON.stringify(target);
  const close = <IconButton icon={X} label="Close relations" data-closes onClick={() => onChange(undefined)} />;
  // The key keeps one symbol's lines from being shown under the name of the next.
  return (
    <section key={subject} className="relations" aria-label="Relations">
      {target.kind === 'name' ? (
        <>
          <header className="pane-header">
            <code className="clipped grow">{target.name}</code>
            {close}
          </header>
          <div className="relations-body">
            <NameLines repo={repo} name={target} />
          </div>
        </>
      ) : (
        <RelationTabs {...props} target={target} subject={subject} close={close} />
      )}
    </section>
  );
}

function RelationTabs({
  repo,
  relations,
  onChange,
  target,
  subject,
  close,
}: Props & { target: Place; subject: string; close: ReactNode }): ReactNode {
  const { targets, tab = 0 } = relations;
  const loaded = useLoaded((signal) => neighbourhoodOf(repo.id, target, { depth: 0, signal }), [versionOf(repo)]);
  const { value: described } = useLoaded(
    async () => (target.kind === 'file' ? undefined : describeSymbol(repo, target)),
    [],
  );
  const body = useSavedScroll<HTMLDivElement>('relations-scroll', {
    subject: `${tab} ${subject}`,
    isComplete: loaded.value !== undefined,
  });
  const place = loaded.value?.place;
  const list = (places: Target[], onClick?: (index: number) => void): ReactNode => (
    <Paged items={places}>
      {(place, i) => (
        <li key={JSON.stringify(place)}>
          <PlaceLink repoId={repo.id} place={place} onClick={() => onClick?.(i)} />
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
          {list(targets, (chosen) => onChange({ targets, chosen }))}
          <References repoId={repo.id} uses={found} />
        </>
      ),
      Callers: callers,
      Callees: callees,
      ...(found.implementations.length > 0 && { Implementations: list(found.implementations) }),
      Impact: impact,
      Path: <CallPathForm repoId={repo.id} place={found.place} />,
      // This tab repeats the hover card for touch and keyboard users.
      ...(described && { Doc: <SymbolCard {...described} /> }),
    };
  };
  const tabs = loaded.value && tabsOf(loaded.value);
  const chosenTab = typeof tab === 'number' ? tab : Object.keys(tabs ?? {}).indexOf(tab);
  const showLog = ({ path, line, endLine = line }: Place): void =>
    navigate(logView(repo.id, { path, lines: [line, endLine], name: qualifiedName(target) }));
  return (
    <>
      <header className="pane-header">
        <span className="dim wide-only">{target.kind}</span>
        {target.kind === 'file' ? (
          <code className="clipped">{target.name}</code>
        ) : (
          <NameLabel name={qualifiedName(target)} />
        )}
        {loaded.value && target.kind !== 'file' && <ReferenceCounts uses={loaded.value} />}
        <span className="grow" />
        {repo.hasHistory && place && place.kind !== 'file' && (
          <IconButton icon={History} label="Log of this symbol" onClick={() => showLog(place)} />
        )}
        <IconButton icon={Waypoints} label="Show as a map" onClick={() => navigate(mapView(repo.id, target))} />
        {close}
      </header>
      <div ref={body} className="relations-body">
        <Progress loaded={loaded} />
        {tabs && <Tabs tabs={tabs} kept={[chosenTab, (tab) => onChange({ ...relations, tab })]} />}
      </div>
    </>
  );
}

/** The impact reads far more code than the other tabs do, so it loads only when its tab is shown. */
function LoadedImpact({ repo, found }: { repo: Repo; found: Neighbourhood }): ReactNode {
  const { value, failure } = useLoaded((signal) => neighbourhoodOf(repo.id, found.place, { signal }), [repo.id, found]);
  const notices = value?.notices.filter((notice) => !found.notices.includes(notice));
  return (
    <>
      <Progress loaded={{ value: notices && { notices }, failure }} />
      {value && (
        <Impact
          repoId={repo.id}
          affected={value.impact}
          files={value.affectedFiles}
          tests={value.tests}
          none="No reference to it was found, and no other file imports its file."
        />
      )}
    </>
  );
}
