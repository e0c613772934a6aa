import type { ReactNode } from 'react';
import { type StoredModel, storedModels } from '../../client/model-cache';
import * as state from '../../client/state';
import { byteSize } from '../../core/wording';
import { useAction, useLoaded, useObserved } from '../controls/hooks';
import { Problem } from '../controls/Problem';

export function ModelsSetting({ onChoose }: { onChoose(repoId: string): void }): ReactNode {
  const repos = useObserved(state.repos) ?? [];
  const remove = useAction((model: StoredModel) => model.delete());
  const { value: stored = [] } = useLoaded(storedModels, [remove.pending]);
  if (repos.length + stored.length === 0) return null;
  return (
    <section aria-label="Models">
      <h3>Models</h3>
      {repos.map(({ id, name, ref, settings: { model } }) => (
        <div key={id} className="row">
          <span className="grow clipped">
            {name} <span className="dim">{ref}</span>
          </span>
          <button type="button" onClick={() => onChoose(id)}>
            {model.provider === 'built-in' ? 'Built-in model' : model.name.split('/').at(-1)}
          </button>
        </div>
      ))}
      {stored.map((model) => (
        <div key={model.name} className="row">
          <span className="grow clipped">{model.name}</span>
          <button type="button" onClick={() => remove.run(model)}>
            Delete its {byteSize(model.bytes)}
          </button>
        </div>
      ))}
      <Problem message={remove.failure?.message} />
    </section>
  );
}
