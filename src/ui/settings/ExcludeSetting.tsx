import type { ReactNode } from 'react';
import * as state from '../../client/state';
import { DEFAULTS } from '../../core/inclusion/defaults';
import { Form } from '../controls/Form';
import { useObserved } from '../controls/hooks';
import { PatternsField, readPatterns } from '../controls/PatternsField';

const LABELS: Record<keyof typeof DEFAULTS, string> = {
  dependencies: 'Dependencies',
  untrackedDependencies: 'Dependencies, unless git tracks them',
  secrets: 'Secrets, by name',
  secretPaths: 'Secrets, by path',
  secretsAtTop: 'Secrets, in the top folder',
  lockFiles: 'Lock files',
  minified: 'Minified files',
};

export function ExcludeSetting({ exclude, save }: { exclude: string[]; save(exclude: string[]): void }): ReactNode {
  const repos = useObserved(state.repos) ?? [];
  return (
    <section>
      <h3>Files left out</h3>
      <Form className="stack" onSend={(form) => save(readPatterns(form, 'exclude'))}>
        <PatternsField
          label="Exclude from all repos, one gitignore pattern a line"
          name="exclude"
          patterns={exclude}
          example="*.snap"
          repos={repos}
        />
        <div className="row end">
          <button type="submit">Save and apply to all repos</button>
        </div>
      </Form>
      <details>
        <summary>Left out by default</summary>
        {Object.entries(LABELS).map(([list, label]) => (
          <p key={list}>
            {label}: <code className="dim">{DEFAULTS[list as keyof typeof DEFAULTS].join(' ')}</code>
          </p>
        ))}
      </details>
    </section>
  );
}
