/** Shows a symbol's impact, and keeps track of the symbol as saved edits move it. */
import { type ReactNode, useState } from 'react';
import type { Repo } from '../../engine/api';
import { useLoaded } from '../../ui/controls/hooks';
import { Problem } from '../../ui/controls/Problem';
import { indexedFile, versionOf } from '../../ui/files/indexed-file';
import { type Relations, RelationsPanel } from '../../ui/graph/RelationsPanel';

type Targets = Relations['targets'];

/** Finds the symbol in the updated file. Among overloads, it picks the one nearest to the old line. */
async function foundAgain(repo: Repo, target: Targets[number]): Promise<Targets> {
  if (target.kind === 'file') return [target];
  const { definitions } = await indexedFile(repo, target.path);
  const [nearest] = definitions
    .filter(({ name, container }) => name === target.name && container === target.container)
    .sort((a, b) => Math.abs(a.line - target.line) - Math.abs(b.line - target.line));
  return nearest ? [{ ...target, line: nearest.line, endLine: nearest.endLine }] : [];
}

export function SymbolImpact({ repo, targets, onClose }: { repo: Repo; targets: Targets; onClose(): void }): ReactNode {
  const version = versionOf(repo);
  // If the definition is uncertain, the panel opens on the list of candidates.
  const firstTab = targets.length === 1 && targets[0].resolved !== false ? 'Impact' : 0;
  const [asked, setAsked] = useState<{ version: string; of?: Targets } & Omit<Relations, 'targets'>>({ version });
  if (asked.of !== targets) setAsked({ version, of: targets, tab: firstTab });
  const { value, failure } = useLoaded(
    async () => ({
      version,
      of: targets,
      now: (await Promise.all(targets.map((one) => foundAgain(repo, one)))).flat(),
    }),
    [version, targets],
  );
  const moved = value?.version === version && value.of === targets ? value.now : undefined;
  const current = version === asked.version ? targets : moved;
  if (!current && !failure) return null;
  if (!current?.[asked.chosen ?? 0])
    return (
      <div className="crashed">
        <Problem
          message={`${targets[0].name} is no longer found in ${targets[0].path}. Search for its name to see what still uses it.`}
        />
      </div>
    );
  return (
    <RelationsPanel
      repo={repo}
      relations={{ ...asked, targets: current }}
      onChange={(next) => (next ? setAsked({ ...asked, chosen: next.chosen, tab: next.tab }) : onClose())}
    />
  );
}
