import type { ReactNode } from 'react';
import { tidemark } from '../../client/page-api';
import type { Repo } from '../../engine/api';
import { Form } from '../controls/Form';
import { useAction } from '../controls/hooks';
import { PatternsField, readPatterns } from '../controls/PatternsField';
import { Problem } from '../controls/Problem';

export function RepoSettingsForm({ repo: { id, settings }, close }: { repo: Repo; close(): void }): ReactNode {
  const save = useAction(async (form: FormData) => {
    await tidemark.configure(id, { include: readPatterns(form, 'include'), exclude: readPatterns(form, 'exclude') });
    close();
  });
  return (
    <Form className="stack" onSend={save.run}>
      <div className="field-pair">
        <PatternsField label="Include" name="include" patterns={settings.include} example="dist/api.d.ts" />
        <PatternsField label="Exclude" name="exclude" patterns={settings.exclude} example="docs/archive/" />
      </div>
      <p className="dim">
        One gitignore pattern a line. Include wins over ignore files and defaults, and admits a secret only by its exact
        path. New patterns update the repo.
      </p>
      <Problem message={save.failure?.message} />
      <div className="row end">
        <button type="submit" className="primary">
          Save
        </button>
      </div>
    </Form>
  );
}
