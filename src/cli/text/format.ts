/** Answers as text, for people and for agents. */
import { qualifiedName } from '../../core/chunking/outline';
import type { Failure } from '../../core/errors';
import { baseUrl, isRemote } from '../../core/models/choice';
import { isLoginRefused } from '../../core/source/token';
import {
  clockTime,
  counted,
  cutAround,
  dayOf,
  grouped,
  printable,
  shortCommit,
  timeLeft,
  uncertaintyLabel,
} from '../../core/wording';
import type { LogEntry, Place, Progress, Repo, SearchResult } from '../../engine/api';
import { paint } from './paint';

const LONGEST_LINE = 1000;

export function freshnessLine(
  { index, lastBuild, freshness: { verdict, hint, error, indexedCommit }, ref }: Repo,
  advice = adviceOn,
): string {
  if (!index && verdict !== 'current')
    return lastBuild?.status === 'running' ? 'Freshness: partial; still indexing.' : 'Freshness: not indexed.';
  const isOfIndex = indexedCommit === index?.commit;
  const place = indexedCommit ? ` (${ref && isOfIndex ? `${ref} at` : 'commit'} ${shortCommit(indexedCommit)})` : '';
  return printable(`Freshness: ${verdict}${place}.${hint ? ` ${hint}${advice(error)}` : ''}`);
}

export function adviceOn(failure: Failure | undefined): string {
  if (failure?.limit === 'history') return ' tidemark log --deep downloads it.';
  if (failure?.code === 'bad-key') return ' The command takes it from the provider’s variable, such as OPENAI_API_KEY.';
  return isLoginRefused(failure) ? ' The command takes a token from TIDEMARK_GIT_TOKEN.' : '';
}

export function refChangeNotice({ ref }: Repo, meant: string | null): string {
  return `The URL now means ${meant}, not ${ref}. The index of ${ref} gives way to one of ${meant}.`;
}

export function progressLine({ phase, done, total, share, secondsLeft }: Progress): string {
  const name = phase === 'reading' ? 'indexing text (stage 1 of 2)' : phase;
  if (!done && !total) return name;
  const percent =
    total && (share === undefined ? `${Math.floor((100 * done) / total)}%` : `${Math.floor(100 * share)}% of the text`);
  const of = total ? ` of ${grouped(total)} (${percent})` : '';
  return `${name} ${grouped(done)}${of}${secondsLeft ? `, ${timeLeft(secondsLeft)}` : ''}`;
}

export function modelLine({ modelWork, settings: { model } }: Repo): string | undefined {
  if (!modelWork || !isRemote(model)) return undefined;
  const { done, total, waitingUntil } = modelWork;
  const waiting = waitingUntil ? `; it asks to wait until ${new Date(waitingUntil).toLocaleTimeString('en-GB')}` : '';
  return `Sending code to ${new URL(baseUrl(model)).host}: ${done} of ${counted(total, 'vector')}${waiting}`;
}

export function statusText(repo: Repo, heard: Progress | undefined, advice = adviceOn): string {
  const { name, index, lastBuild, modelWork } = repo;
  const progress = heard ?? repo.building?.progress;
  const buildError = repo.updateError ?? lastBuild?.error;
  const running = lastBuild?.status === 'running' && progress ? `, ${progressLine(progress)}` : '';
  return [
    index
      ? `${pathText(name)} is indexed: ${counted(index.files, 'file')}, ${counted(index.chunks, 'chunk')}, built ${index.builtAt}.`
      : `${pathText(name)} has no finished index yet.${repo.building ? ' Searches already work.' : ''}`,
    index?.whyEmpty,
    lastBuild &&
      `Last build: ${lastBuild.status}${running}; ${counted(lastBuild.parsedFiles, 'file')} parsed. ${buildError?.message ?? ''}`.trim(),
    index &&
      index.embedded < index.chunks &&
      `${counted(index.chunks - index.embedded, 'chunk')} can be found by keywords only.`,
    repo.cardsOnDemand
      ? 'File cards are made for the files that searches meet. To make them all: tidemark index'
      : index?.cardsPending && `${counted(index.cardsPending, 'file card')} still to make; search works without them.`,
    ...(index?.submodules ?? []).map(
      ({ path, url, commit }) =>
        `The submodule ${path} is not in it. To index that: tidemark index ${url}/commit/${commit}`,
    ),
    modelWork &&
      `Chosen model: ${modelWork.done} of ${modelWork.total} vectors. ${modelWork.error?.message ?? ''}${advice(modelWork.error)}`.trim(),
    freshnessLine(repo, advice),
  ]
    .flatMap((line) => (line ? printable(line) : []))
    .join('\n');
}

/** Quotes a path that could be mistaken for other output, such as the freshness line. */
export function pathText(path: string): string {
  return printable(path) === path && !/:\s|^["\s]|\t/.test(path) ? path : printable(JSON.stringify(path));
}

/** `howToList` names the command or tool that lists the skipped files. */
export function noticeLines({ notes }: Pick<SearchResult, 'notes'>, howToList: string): string[] {
  return notes.map(({ kind, message }) =>
    printable(kind === 'left-out' || kind === 'not-utf8' ? `${message} ${howToList}` : message),
  );
}

export function widerLines({ wider = [] }: Pick<SearchResult, 'wider'>): string[] {
  return wider.map(({ condition, label }) => printable(`Nothing matches with ${condition}. ${label}.`));
}

export const locationText = (path: string, line: number): string => `${paint.path(pathText(path))}:${paint.line(line)}`;

export const numberedLine = (line: number, text: string): string =>
  `${paint.line(line)}\t${printable(cutAround(text, 0, LONGEST_LINE))}`;

/** `lead` is printed before the symbol's kind, as in "in function f". */
export function placeLine(place: Place & { resolved?: boolean; isImporter?: boolean }, lead = ''): string {
  const { path, line, kind } = place;
  const doubt = uncertaintyLabel(place).replace('likely', 'likely, a guess by name');
  const what = lead && kind === 'file' ? 'at the top level' : `${lead}${kind} ${qualifiedName(place)}`;
  return `${locationText(path, line)} ${printable(what)}${doubt && ` (${doubt})`}`;
}

/** Returns the repo's folder or URL, or else its name. */
export function placeOf({ path, source, name }: Repo): string {
  return pathText(path ?? (source.kind === 'remote' ? source.url : name));
}

export function reposText(repos: readonly Repo[]): string {
  const lines = repos.map((repo) => {
    const { ref, root, index } = repo;
    const at = [ref, index?.commit && shortCommit(index.commit), root && `${root}/`].filter(Boolean).join(' ');
    const state = index ? `${counted(index.files, 'file')}, built ${clockTime(index.builtAt)}` : 'no finished index';
    const isOfPage = !repo.path && repo.source.kind !== 'remote';
    return [
      paint.path(placeOf(repo)),
      printable(at),
      state,
      ...(isOfPage ? [`${repo.source.kind}, searched on the page only`] : []),
    ].join('\t');
  });
  return lines.join('\n') || 'Nothing is indexed yet.';
}

export function commitLine({ id, authorTime, author, subject }: LogEntry): string {
  return `${paint.commit(shortCommit(id))} ${dayOf(authorTime)} ${printable(`${author}: ${subject}`)}`;
}
