import { type ReactNode, useState } from 'react';
import { tidemark } from '../../client/page-api';
import { qualifiedName } from '../../core/chunking/outline';
import type { Place } from '../../engine/api';
import { Form } from '../controls/Form';
import { useLoaded } from '../controls/hooks';
import { PlaceLink } from './PlaceLink';
import { Progress } from './Progress';

/** Finds a chain of calls from one symbol to another. */
export function CallPathForm({ repoId, place }: { repoId: string; place: Place }): ReactNode {
  const [ends, setEnds] = useState({ from: qualifiedName(place), to: '' });
  const [asked, setAsked] = useState<typeof ends>();
  const field = (end: keyof typeof ends, label: string): ReactNode => (
    <input
      aria-label={label}
      placeholder="A name, or Class.method"
      required
      spellCheck={false}
      value={ends[end]}
      onChange={({ target }) => setEnds({ ...ends, [end]: target.value })}
    />
  );
  return (
    <>
      <Form className="row" onSend={() => setAsked({ from: ends.from.trim(), to: ends.to.trim() })}>
        How does {field('from', 'From')} reach {field('to', 'To')}
        <button type="submit">Find a path</button>
      </Form>
      {asked && <Steps key={`${asked.from} ${asked.to}`} repoId={repoId} {...asked} />}
    </>
  );
}

function Steps({ repoId, from, to }: { repoId: string; from: string; to: string }): ReactNode {
  const loaded = useLoaded((signal) => tidemark.callPath(repoId, from, to, { signal }), [repoId, from, to]);
  const steps = loaded.value?.steps;
  return (
    <>
      {steps?.length === 0 && <p>No path was found.</p>}
      <ol className="rows" aria-label="Path">
        {steps?.map((step, i) => (
          <li key={`${step.usedAt?.line} ${step.path} ${step.line}`}>
            <span className="dim">{i + 1}</span>
            {/* Each step links to the line where it calls the next. */}
            <PlaceLink repoId={repoId} place={{ ...step, ...steps[i + 1]?.usedAt }} />
          </li>
        ))}
      </ol>
      <Progress loaded={loaded} />
    </>
  );
}
