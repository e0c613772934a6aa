import { type ComponentProps, type ReactNode, useState } from 'react';
import { isOnDaemon, isOnSharedOrigin, WHERE_KEPT } from '../../client/host';
import { storeModelFolder } from '../../client/model-cache';
import { tidemark } from '../../client/page-api';
import * as state from '../../client/state';
import { CATALOGUE } from '../../core/models/catalogue';
import {
  baseUrl,
  DISK_HUB,
  embedsCards,
  HUB,
  isRemote,
  keyName,
  type ModelChoice,
  PROVIDERS,
} from '../../core/models/choice';
import { needsLocalAccess } from '../../core/models/local-access';
import { counted, duration } from '../../core/wording';
import type { ModelCost, Repo } from '../../engine/api';
import { Form } from '../controls/Form';
import { useLoaded, useObserved, useSharedAction } from '../controls/hooks';
import { Problem } from '../controls/Problem';
import { chooseFiles } from '../repos/local-files';
import { SHARED_ORIGIN_WARNING } from '../repos/private-code';
import { ModelProgress } from './ModelProgress';

/** A file card, which is a file's summary, is about this many times shorter than a chunk. */
const CARDS_PER_CHUNK = 3;

function defaultChoice(option: string): ModelChoice {
  const provider = CATALOGUE[option]?.provider ?? option;
  const name = CATALOGUE[option] ? option : (PROVIDERS[option as keyof typeof PROVIDERS]?.example ?? '');
  return (
    provider === 'built-in' ? { provider } : { provider, name, ...(provider === 'onnx' && { embeds: 'cards' }) }
  ) as ModelChoice;
}

function describeCost(model: ModelChoice, { texts, tokens }: ModelCost, isIndexed: boolean): string {
  const free = 'Its vectors are already here, so switching costs nothing.';
  if (model.provider === 'built-in') return free;
  const { host } = new URL(baseUrl(model));
  if (isRemote(model)) {
    const now = isIndexed ? `about ${counted(Number(tokens.toPrecision(2)), 'token')}` : 'all of it once it is indexed';
    return isIndexed && texts === 0
      ? `Its vectors are already here. From now on ${host} will receive whatever code changes, and your queries.`
      : `${host} will receive this repo’s code, ${now}, then whatever changes, and your queries.`;
  }
  if (isIndexed && texts === 0) return free;
  const known = CATALOGUE[model.name];
  const download =
    model.url === DISK_HUB ? '' : `${known ? `${known.megabytes} MB` : 'The model'} will be downloaded from ${host}. `;
  const time =
    known && isIndexed
      ? `roughly ${duration(texts / known.chunksPerSecond / (embedsCards(model) ? CARDS_PER_CHUNK : 1))} on one core`
      : 'a time that is shown once it runs';
  return `${download}The code stays here. Embedding ${isIndexed ? counted(texts, 'text') : 'it'} takes ${time}; search works meanwhile.`;
}

export function ModelPanel({ repo }: { repo: Repo }): ReactNode {
  const [model, setModel] = useState(repo.settings.model);
  const [works, setWorks] = useState<ModelChoice>();
  const change = (changes: object): void => setModel({ ...model, ...changes });
  const { value: priced, failure } = useLoaded(
    async () => ({ model, words: describeCost(model, await tidemark.modelCost(repo.id, model), repo.index !== null) }),
    [repo.id, model, repo.servingModel.provider, repo.index?.builtAt],
  );
  const keyId = isRemote(model) && URL.canParse(baseUrl(model)) ? keyName(model) : undefined;
  const isKeyKept = useObserved(state.secrets).some(({ id }) => id === keyId);
  const keepsKey = (isRemote(model) ? model.rememberKey : undefined) ?? isKeyKept;
  const use = (): Promise<Repo> =>
    tidemark.configure(repo.id, { model: isRemote(model) ? { ...model, rememberKey: keepsKey } : model });
  const test = async (): Promise<void> => {
    setWorks(undefined);
    await tidemark.testModel(model);
    setWorks(model);
  };
  const act = useSharedAction();
  const openFolder = async (): Promise<void> => {
    const files = await chooseFiles({ webkitdirectory: true });
    if (files.length > 0) setModel(await storeModelFolder(files));
  };
  const field = (
    label: string,
    name: 'name' | 'url' | 'key' | 'batchSize' | 'dimensions',
    input: ComponentProps<'input'>,
  ): ReactNode => (
    <label>
      {label}
      <input
        {...input}
        value={(model as Partial<Record<typeof name, string | number>>)[name] ?? ''}
        autoComplete="off"
        spellCheck={false}
        onChange={({ target }) =>
          change({ [name]: (input.type === 'number' ? target.valueAsNumber : target.value) || undefined })
        }
      />
    </label>
  );

  return (
    <Form className="stack" onSend={() => act.run(use)}>
      <p>Searches use {repo.servingModel.provider === 'built-in' ? 'the built-in model' : repo.servingModel.name}.</p>
      <ModelProgress repo={repo} />
      <label>
        Model
        <select
          value={'name' in model && CATALOGUE[model.name] ? model.name : model.provider}
          onChange={({ target }) => setModel(defaultChoice(target.value))}
        >
          <option value="built-in">Built-in: instant and private</option>
          <optgroup label={isOnDaemon ? 'On this machine' : 'In this browser'}>
            {Object.entries(CATALOGUE).map(([name, known]) => (
              <option key={name} value={name}>
                {known?.label}, {known?.megabytes} MB
              </option>
            ))}
            <option value="onnx">Another ONNX model</option>
            <option value="model2vec">Another Model2Vec model</option>
          </optgroup>
          <optgroup label="Through a provider">
            {Object.entries(PROVIDERS).map(([provider, { label }]) => (
              <option key={provider} value={provider}>
                {label}
              </option>
            ))}
          </optgroup>
        </select>
      </label>
      {model.provider !== 'built-in' && (
        <div className="field-pair">
          {field(isRemote(model) ? 'Name' : 'Hub id', 'name', { required: true })}
          {field(isRemote(model) ? 'Base URL' : 'Mirror', 'url', {
            type: 'url',
            placeholder: isRemote(model) ? PROVIDERS[model.provider].url : HUB,
          })}
          {model.provider === 'onnx' && (
            <label>
              Embeds
              <select value={model.embeds} onChange={({ target }) => change({ embeds: target.value })}>
                <option value="cards">A summary of each file (quick)</option>
                <option value="chunks">Every chunk (thorough)</option>
              </select>
            </label>
          )}
        </div>
      )}
      {isRemote(model) && (
        <>
          <div className="field-pair">
            {field('Key', 'key', { type: 'password', placeholder: isKeyKept ? `kept ${WHERE_KEPT}` : undefined })}
            {field('Batch size', 'batchSize', { type: 'number', min: 1, placeholder: 'the provider’s usual' })}
            {field('Dimensions', 'dimensions', { type: 'number', min: 1, placeholder: 'the model’s own' })}
          </div>
          {isOnSharedOrigin ? (
            <p className="dim">{SHARED_ORIGIN_WARNING}, so the key lasts only until this tab is closed or reloaded.</p>
          ) : (
            <label className="check">
              <input
                type="checkbox"
                checked={keepsKey}
                onChange={({ target }) => change({ rememberKey: target.checked })}
              />{' '}
              Keep the key {WHERE_KEPT}
            </label>
          )}
        </>
      )}
      {priced && <p className="aside">{priced.words}</p>}
      {isRemote(model) && !isOnDaemon && needsLocalAccess(baseUrl(model), location.href) && (
        <p className="aside">
          Your browser may ask whether this site can reach other apps on this device, or your local network. Allow it:
          that is how this page reaches {new URL(baseUrl(model)).host}, and it calls nothing else there.
          {model.provider === 'ollama' &&
            ` Ollama must allow the page too: start it with OLLAMA_ORIGINS=${location.origin}.`}
        </p>
      )}
      <Problem message={(act.failure ?? ('name' in model && model.name ? failure : undefined))?.message} />
      <div className="row end">
        <span role="status" className="grow">
          {works === model && !act.failure && 'The connection works.'}
        </span>
        {(isRemote(model) || !isOnDaemon) && (
          <button type="button" disabled={act.pending} onClick={() => act.run(isRemote(model) ? test : openFolder)}>
            {isRemote(model) ? 'Test connection' : 'Open a model folder'}
          </button>
        )}
        <button type="submit" className="primary" disabled={act.pending || priced?.model !== model}>
          Use this model
        </button>
      </div>
    </Form>
  );
}
