import type { ReactNode } from 'react';
import { tidemark } from '../../client/page-api';
import type { Repo, RepoSettings } from '../../engine/api';
import { Form } from '../controls/Form';
import { useAction } from '../controls/hooks';
import { PatternsField, readPatterns } from '../controls/PatternsField';
import { Problem } from '../controls/Problem';

interface Props {
  repo: Repo;
  onEditToken(): void;
  close(): void;
}

export function RepoSettingsForm({ repo, onEditToken, close }: Props): ReactNode {
  const { id, settings, source } = repo;
  const save = useAction(async (form: FormData) => {
    await tidemark.configure(id, {
      checkoutPath: String(form.get('checkoutPath')).trim(),
      autoUpdate: form.get('autoUpdate') as RepoSettings['autoUpdate'],
      defaultBranch: String(form.get('defaultBranch')),
      checkEveryMinutes: Number(form.get('minutes')),
      include: readPatterns(form, 'include'),
      exclude: readPatterns(form, 'exclude'),
      ...(form.has('excludeByAgent') && { excludeByAgent: readPatterns(form, 'excludeByAgent') }),
    });
    close();
  });
  return (
    <Form className="stack" onSend={save.run}>
      <div className="field-pair" hidden={['upload', 'archive', 'import'].includes(source.kind)}>
        <label>
          Update automatically
          <select key={settings.autoUpdate} name="autoUpdate" defaultValue={settings.autoUpdate}>
            <option value="off">Off</option>
            <option value="default-branch">Only on the default branch</option>
            <option value="always">Always</option>
          </select>
        </label>
        <label>
          Default branch
          <input
            key={settings.defaultBranch}
            name="defaultBranch"
            defaultValue={settings.defaultBranch}
            placeholder="detected"
          />
        </label>
        <label>
          Minutes between checks
          <input
            key={settings.checkEveryMinutes}
            name="minutes"
            type="number"
            step="any"
            min={0}
            required
            defaultValue={settings.checkEveryMinutes}
          />
        </label>
      </div>
      <div className="field-pair">
        <PatternsField
          label="Include"
          name="include"
          patterns={settings.include}
          example="dist/api.d.ts"
          repos={[repo]}
        />
        <PatternsField
          label="Exclude"
          name="exclude"
          patterns={settings.exclude}
          example="docs/archive/"
          repos={[repo]}
        />
      </div>
      {settings.excludeByAgent?.[0] !== undefined && (
        <PatternsField
          label="Excluded by an agent"
          name="excludeByAgent"
          patterns={settings.excludeByAgent}
          example=""
          repos={[repo]}
        />
      )}
      <p className="dim">
        One gitignore pattern a line. Include wins over ignore files and defaults, and admits a secret only by its exact
        path. New patterns apply at once, to the state that is indexed.
      </p>
      <label>
        Checked out at, for Open in VS Code
        <input
          key={settings.checkoutPath}
          name="checkoutPath"
          defaultValue={settings.checkoutPath}
          placeholder={repo.path ?? '/home/me/code/project'}
          spellCheck={false}
        />
      </label>
      <Problem message={save.failure?.message} />
      <div className="row end">
        {source.kind === 'remote' && (
          <button type="button" onClick={onEditToken}>
            Access token
          </button>
        )}
        <button type="submit" className="primary">
          Save
        </button>
      </div>
    </Form>
  );
}
