/** Answers as text, for people and for agents. */
import { qualifiedName } from '../core/chunking/outline';
import { sum } from '../core/collections';
import type { Failure } from '../core/errors';
import { baseUrl, isRemote } from '../core/models/choice';
import { isLoginRefused } from '../core/source/token';
import { counted, dayOf, doubtAbout, printable, shortCommit } from '../core/wording';
import type { LogEntry, Place, Progress, Repo, SearchResult } from '../engine/api';

const CHARACTERS_PER_TOKEN = 3.6;

export function freshnessLine({ index, lastBuild, freshness: { state, hint, error }, ref }: Repo): string {
  if (!index)
    return lastBuild?.status === 'running' ? 'Freshness: partial; still indexing.' : 'Freshness: not indexed.';
  const place = index.commit ? ` (${ref ? `${ref} at` : 'commit'} ${shortCommit(index.commit)})` : '';
  return printable(`Freshness: ${hint ? `${state}${place}. ${hint}${adviceOn(error)}` : `current${place}.`}`);
}

export function adviceOn(failure: Failure | undefined): string {
  if (failure?.limit === 'history') return ' tidemark log --deep downloads it.';
  return isLoginRefused(failure) ? ' The command takes a token from TIDEMARK_GIT_TOKEN.' : '';
}

export function refChange({ ref }: Repo, meant: string | null): string {
  return `The URL now means ${meant}, not ${ref}. A search replaces the index of ${ref}.`;
}

export function progressLine({ phase, done, total }: Progress): string {
  return `${phase} ${done.toLocaleString('en')}${total ? ` of ${total.toLocaleString('en')} (${Math.floor((100 * done) / total)}%)` : ''}`;
}

export function modelLine({ modelWork, settings: { model } }: Repo): string | undefined {
  if (!modelWork || !isRemote(model)) return undefined;
  const { done, total, waitingUntil } = modelWork;
  const waiting = waitingUntil ? `; it asks to wait until ${new Date(waitingUntil).toLocaleTimeString('en-GB')}` : '';
  return `Sending code to ${new URL(baseUrl(model)).host}: ${done} of ${counted(total, 'vector')}${waiting}`;
}

export function statusText(repo: Repo, progress: Progress | undefined): string {
  const { name, index, lastBuild, modelWork } = repo;
  const buildError = index ? repo.updateError : lastBuild?.error;
  const running = lastBuild?.status === 'running' && progress ? `, ${progressLine(progress)}` : '';
  return [
    index
      ? `${pathText(name)} is indexed: ${counted(index.files, 'file')}, ${counted(index.chunks, 'chunk')}, built ${index.builtAt}.`
      : `${pathText(name)} has no finished index yet.`,
    index?.whyEmpty,
    lastBuild &&
      `Last build: ${lastBuild.status}${running}; ${counted(lastBuild.parsedFiles, 'file')} parsed. ${buildError?.message ?? ''}`.trim(),
    index &&
      index.embedded < index.chunks &&
      `${counted(index.chunks - index.embedded, 'chunk')} can be found by keywords only.`,
    index?.cardsPending && `${counted(index.cardsPending, 'file card')} still to make; search works without them.`,
    ...(index?.submodules ?? []).map(
      ({ path, url, commit }) =>
        `The submodule ${path} is not in it. To index that: tidemark index ${url}/commit/${commit}`,
    ),
    modelWork &&
      `Chosen model: ${modelWork.done} of ${modelWork.total} vectors. ${modelWork.error?.message ?? ''}`.trim(),
    freshnessLine(repo),
  ]
    .flatMap((line) => (line ? printable(line) : []))
    .join('\n');
}

/** In quotes if it could pass for anything else at the start of a line, such as one about freshness. */
export function pathText(path: string): string {
  return printable(path) === path && !/:\s|^["\s]|\t/.test(path) ? path : printable(JSON.stringify(path));
}

/** `howToList` says how this surface lists the files that are left out. */
export function noticeLines({ notes }: Pick<SearchResult, 'notes'>, howToList: string): string[] {
  return notes.map(({ kind, message }) =>
    printable(kind === 'left-out' || kind === 'not-utf8' ? `${message} ${howToList}` : message),
  );
}

export interface Budget {
  tokens: number;
  /** What is left of it. */
  characters: number;
}

/** `spent` is what the answer holds already. */
export function budgetOf(tokens: number, ...spent: string[]): Budget {
  return { tokens, characters: tokens * CHARACTERS_PER_TOKEN - sum(spent.map((text) => text.length + 1)) };
}

export function withinBudget(text: string, { tokens, characters }: Budget): string {
  if (text.length <= characters) return text.trimEnd();
  const cut = (lines: number): string => `(Cut here to keep within ${tokens} tokens: ${counted(lines, 'more line')}.)`;
  const all = text.trimEnd().split('\n');
  const kept = text.slice(0, text.lastIndexOf('\n', characters - cut(all.length).length - 1) + 1);
  return kept + cut(all.length - kept.split('\n').length + 1);
}

export function placeLine(place: Place & { resolved?: boolean; isImporter?: boolean }): string {
  const { path, line, kind } = place;
  const doubt = doubtAbout(place).replace('likely', 'likely, a guess by name');
  return printable(`${pathText(path)}:${line} ${kind} ${qualifiedName(place)}${doubt && ` (${doubt})`}`);
}

export function commitLine({ id, authorTime, author, subject }: LogEntry): string {
  return printable(`${shortCommit(id)} ${dayOf(authorTime)} ${author}: ${subject}`);
}
