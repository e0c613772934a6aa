/** The model that the user has chosen, and its key. */
import * as vscode from 'vscode';
import { TidemarkError } from '../../core/errors';
import { baseUrl, isRemote, keyName, type ModelChoice, PROVIDERS, type RemoteModel } from '../../core/models/choice';

/** The result has no API key; `modelWithKey` adds it. */
function chosenModel(): ModelChoice {
  const setting = (name: string): string =>
    String(vscode.workspace.getConfiguration('tidemark.model').get(name) ?? '').trim();
  const [provider, name, url] = ['provider', 'name', 'url'].map(setting) as [RemoteModel['provider'], string, string];
  if (['', 'built-in'].includes(provider)) return { provider: 'built-in' };
  if (!Object.hasOwn(PROVIDERS, provider))
    throw badSetting('provider', provider, `It can be built-in, ${Object.keys(PROVIDERS).join(', ')}.`);
  if (url && !(/^https?:/i.test(url) && URL.canParse(url)))
    throw badSetting('url', url, 'It has to start with http:// or https://.');
  return { provider, name: name || PROVIDERS[provider].example, url: url || undefined };
}

function badSetting(name: string, value: string, advice: string): TidemarkError {
  return new TidemarkError('bad-argument', `The setting tidemark.model.${name} is “${value}”. ${advice}`);
}

export async function modelWithKey(secrets: vscode.SecretStorage): Promise<ModelChoice> {
  const model = chosenModel();
  return isRemote(model) ? { ...model, key: await secrets.get(keyName(model)) } : model;
}

export async function askForKey(secrets: vscode.SecretStorage): Promise<void> {
  const model = chosenModel();
  if (!isRemote(model))
    throw new TidemarkError('bad-argument', 'The built-in model needs no key. Set tidemark.model.provider first.');
  const key = await vscode.window.showInputBox({
    title: `Key for ${new URL(baseUrl(model)).origin}`,
    prompt: 'It is kept in the editor’s secret storage, and sent to that address alone. Leave it empty to forget it.',
    password: true,
    ignoreFocusOut: true,
  });
  if (key?.trim()) await secrets.store(keyName(model), key.trim());
  else if (key !== undefined) await secrets.delete(keyName(model));
}

export function exclusionsOf(folder: vscode.WorkspaceFolder): string[] {
  const patterns = vscode.workspace.getConfiguration('tidemark', folder).get('exclude');
  if (Array.isArray(patterns) && patterns.every((pattern) => typeof pattern === 'string')) return patterns;
  throw new TidemarkError('bad-argument', 'The setting tidemark.exclude has to be a list, such as ["vendor/"].');
}
