import type { ReactNode } from 'react';
import { isOnSite } from '../../client/host';
import { tidemark } from '../../client/page-api';
import * as state from '../../client/state';
import type { Preferences } from '../../engine/api';
import { Dialog } from '../controls/Dialog';
import { useAction, useDraft, useObserved } from '../controls/hooks';
import { Problem } from '../controls/Problem';
import { ModelsSetting } from '../models/ModelsSetting';
import { Bookmarklet } from '../sharing/Bookmarklet';
import { ExcludeSetting } from './ExcludeSetting';
import { ProxySetting } from './ProxySetting';
import { SecretsSetting } from './SecretsSetting';
import { StorageSetting } from './StorageSetting';

export function SettingsDialog({
  onChooseModel,
  close,
}: {
  onChooseModel(repoId: string): void;
  close(): void;
}): ReactNode {
  const preferences = useObserved(state.preferences);
  const save = useAction((changes: Partial<Preferences>) => tidemark.setPreferences(changes));
  const [urgentAfter, setUrgentAfter] = useDraft(String(preferences?.urgentAfterCommits));
  if (!preferences) return null;
  return (
    <Dialog title="Settings" onClose={close}>
      <Problem message={save.failure?.message} />
      <section>
        <h3>Freshness</h3>
        <label className="check">
          The badge turns urgent past{' '}
          <input
            type="number"
            className="short"
            min={0}
            value={urgentAfter}
            onChange={({ target }) => {
              setUrgentAfter(target.value);
              if (target.value) save.run({ urgentAfterCommits: target.valueAsNumber });
            }}
          />{' '}
          commits behind
        </label>
      </section>
      {isOnSite && <ProxySetting preferences={preferences} save={save.run} />}
      <ExcludeSetting exclude={preferences.exclude} save={(exclude) => save.run({ exclude })} />
      <section>
        <h3>Search by meaning</h3>
        <label className="check">
          <input
            type="checkbox"
            checked={!preferences.cardsPaused}
            onChange={({ target }) => save.run({ cardsPaused: !target.checked })}
          />
          Learn what each file is about, in the background
        </label>
        <p className="dim">
          The model reads a short summary of each file, which gives questions better answers. It keeps two cores busy
          until done.
        </p>
      </section>
      <ModelsSetting onChoose={onChooseModel} />
      <SecretsSetting />
      <StorageSetting />
      {isOnSite && <Bookmarklet />}
      <a className="link" href="licences.txt" target="_blank" rel="noreferrer">
        Licences of the model, grammars and libraries
      </a>
    </Dialog>
  );
}
