/** Answers as text, for people and for agents. */
import type { Failure } from '../core/errors';
import { cellLabel } from '../core/inclusion/notebook';
import { excerptStart } from '../core/keyword/excerpt';
import { highlighter } from '../core/keyword/highlight';
import { baseUrl, isRemote } from '../core/models/choice';
import { isLoginRefused } from '../core/source/token';
import { counted, doubtAbout, printable, shortCommit } from '../core/wording';
import type { Place, Progress, Repo, SearchResult } from '../engine/api';

const CHARACTERS_PER_TOKEN = 3.6;
const LONGEST_LINE = 200;
const LINES_TRIED = [40, 20, 12, 8, 5, 3, 1, 0];

export function freshnessLine({ index, lastBuild, freshness: { state, hint, error }, ref }: Repo): string {
  if (!index)
    return lastBuild?.status === 'running' ? 'Freshness: partial; still indexing.' : 'Freshness: not indexed.';
  const place = index.commit ? ` (${ref ? `${ref} at` : 'commit'} ${shortCommit(index.commit)})` : '';
  return printable(`Freshness: ${hint ? `${state}${place}. ${hint}${tokenAdvice(error)}` : `current${place}.`}`);
}

export function tokenAdvice(failure: Failure | undefined): string {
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

/** Every hit is named. Each gets as many of its lines as the budget allows, and the best three get twice that. */
export function hitsText({ hits, terms, patterns, leftOut }: SearchResult, tokens: number): string {
  if (hits.length === 0) return leftOut.unsearched > 0 ? 'No results before the search was stopped.' : 'No results.';
  const highlight = highlighter(terms);
  const render = (lines: number): string =>
    hits
      .map(({ path, startLine, endLine, symbol, cell, text }, rank) => {
        const [place, inCell] = [`${pathText(path)}:${startLine}`, cell ? ` (${cellLabel(cell, text)})` : ''];
        if (patterns.length > 0)
          return `${place}:${inCell} ${printable(text.trim().slice(0, lines > 0 ? LONGEST_LINE : 0))}`;
        const count = rank < 3 ? 2 * lines : lines;
        const from = excerptStart(text, highlight(text), count);
        const shown = text
          .split('\n')
          .slice(from, from + count)
          .map((line, i) => `${startLine + from + i}\t${printable(line.slice(0, LONGEST_LINE))}`);
        return [`${place}-${endLine}${inCell}${symbol ? ` ${printable(symbol)}` : ''}`, ...shown, ''].join('\n');
      })
      .join('\n');
  return withinBudget(
    LINES_TRIED.map(render).find((text) => text.length <= tokens * CHARACTERS_PER_TOKEN) ?? render(0),
    tokens,
  );
}

export function withinBudget(text: string, tokens: number): string {
  const room = tokens * CHARACTERS_PER_TOKEN;
  if (text.length <= room) return text.trimEnd();
  return `${text.slice(0, Math.max(0, text.lastIndexOf('\n', room)))}\n(Cut here to keep within ${tokens} tokens.)`;
}

export function placeLine(place: Place & { resolved?: boolean; isImporter?: boolean }): string {
  const { path, line, kind, container, name } = place;
  const doubt = doubtAbout(place).replace('likely', 'likely, a guess by name');
  return printable(
    `${pathText(path)}:${line} ${kind} ${container ? `${container}.` : ''}${name}${doubt && ` (${doubt})`}`,
  );
}
