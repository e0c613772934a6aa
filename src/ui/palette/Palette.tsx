import fuzzysort from 'fuzzysort';
import { type ReactNode, useState } from 'react';
import { tidemark } from '../../client/page-api';
import * as state from '../../client/state';
import { type LineRange, navigate, type View, view } from '../../client/view';
import { qualifiedName } from '../../core/chunking/outline';
import { groupBy } from '../../core/collections';
import { sharedEnd } from '../../core/paste/frame-paths';
import { readTraces } from '../../core/paste/frames';
import { depthOf, fileName, folderOf, tidyPath } from '../../core/paths';
import type { Repo } from '../../engine/api';
import { focusFile } from '../app/focus';
import { type Choice, ChoiceList } from '../controls/ChoiceList';
import { Dialog } from '../controls/Dialog';
import { useLoaded, useObserved } from '../controls/hooks';
import { Problem } from '../controls/Problem';
import { type IndexedPath, reposToList, useIndexedPaths } from '../files/use-paths';
import { viewOf } from '../graph/links';
import { repoLabel } from '../repos/labels';

export interface Command {
  label: string;
  /** A key as `KeyboardEvent.key` names it, or `Ctrl+K`, where Ctrl also stands for Cmd. */
  keys?: string;
  run(): void;
}

const SHOWN = 40;
/** `:260`, `:260:7`, `:260-270` or `#L260-L270`, as compilers and code hosts write it. */
const LINES = /(?::|#L)(\d+)(?:-L?(\d+)|:\d*)?:?$|:$/;

function splitLines(typed: string): { path: string; lines?: LineRange } {
  const [, first, last = first] = LINES.exec(typed) ?? [];
  const [frame] = /[\s(]/.test(typed) ? readTraces([typed]).frames : [];
  if (frame?.path && frame.line) return { path: tidyPath(frame.path), lines: [frame.line, frame.line] };
  return { path: tidyPath(typed.replace(LINES, '')), lines: first ? [Number(first), Number(last)] : undefined };
}

function filesLike(typed: string, files: readonly IndexedPath[]): readonly IndexedPath[] {
  if (!typed) return files.slice(0, SHOWN);
  // A path from another machine has other folders above the file, so those that agree best at their ends come first.
  const agreement = ({ path }: IndexedPath): number => sharedEnd(typed, path);
  const alike = fuzzysort.go(typed, files, { key: 'path', limit: SHOWN, threshold: 0.2 }).map(({ obj }) => obj);
  const isInView = ({ repo }: IndexedPath): number => Number(repo.id === view.get().in);
  const named = files
    .filter(({ path }) => fileName(path) === fileName(typed))
    .sort((a, b) => agreement(b) - agreement(a) || isInView(b) - isInView(a));
  const isWhole = (file: IndexedPath): boolean => agreement(file) > Math.min(depthOf(typed), depthOf(file.path));
  return [...new Set([...named.filter(isWhole), ...alike, ...named])].slice(0, SHOWN);
}

/** Picks one ref of each source: the one in view, or else the first. */
const refsToSearch = (repos: readonly Repo[]): string[] =>
  [...groupBy(repos, ({ sourceId }) => sourceId).values()].map(
    (refs) => (refs.find(({ id }) => id === view.get().in) ?? refs[0]).id,
  );

function open(place: Partial<View>): void {
  navigate(place);
  focusFile();
}

interface Props {
  start: string;
  commandsFor(repos: readonly Repo[]): Command[];
  close(): void;
}

/** Lists files, symbols after `@`, or commands after `>`. With nothing typed, it lists the commands. */
export function Palette({ start, commandsFor, close }: Props): ReactNode {
  const repos = useObserved(state.repos) ?? [];
  const [typed, setTyped] = useState(start);
  const [, sigil, wanted] = /^(?:\/(?=[@>]))?([@>/]?)\s*(.*?)\s*$/s.exec(typed) as RegExpExecArray;
  const { path, lines } = splitLines(wanted);
  const listed = reposToList(repos);
  const files = useIndexedPaths(listed);
  const inRepo = (id: string): string => {
    const repo = repos.find((one) => one.id === id);
    return repo && repos.length > 1 ? `${repoLabel(repo, repos)} · ` : '';
  };

  const choices: Choice[] = [];
  if (sigil === '>' || (sigil === '' && !lines)) {
    const all = commandsFor(repos);
    const options = { key: 'label', limit: SHOWN, threshold: sigil ? 0 : 0.6 };
    const commands = wanted ? fuzzysort.go(wanted, all, options).map(({ obj }) => obj) : all.slice(0, SHOWN);
    choices.push(...commands.map(({ label, keys = '', run }) => ({ label, note: keys, run })));
  }
  const { file: openFile } = view.get();
  const wantsFiles = sigil === '/' || (sigil === '' && wanted !== '');
  if (lines && !path && openFile)
    choices.push({ label: `Line ${lines[0]}`, note: openFile, run: () => open({ lines }) });
  else if (wantsFiles)
    for (const { repo, path: file } of filesLike(path, files ?? []))
      choices.push({
        label: fileName(file) + (lines ? `:${lines[0]}` : ''),
        note: inRepo(repo.id) + folderOf(file),
        run: () => open({ in: repo.id, file, lines }),
      });

  // Text without `@` is also looked up as a symbol if it matches no file or command.
  const name = sigil === '@' || (sigil === '' && files && choices.length === 0) ? wanted : '';
  const symbols = useLoaded(
    async () => ({ name, found: name ? await tidemark.findSymbols(name, { repoIds: refsToSearch(listed) }) : [] }),
    [name],
  );
  for (const symbol of name ? (symbols.value?.found ?? []) : [])
    choices.push({
      label: qualifiedName(symbol),
      note: `${symbol.kind} · ${inRepo(symbol.repoId)}${symbol.path}:${symbol.line}`,
      run: () => open(viewOf(symbol.repoId, symbol)),
    });
  const isLoading = (wantsFiles && !files) || (name !== '' && symbols.value?.name !== name && !symbols.failure);

  const choose = (choice: Choice): void => {
    close();
    // The choice runs after the dialog has closed, so that it can move the focus.
    setTimeout(choice.run);
  };
  return (
    <Dialog title="Go to" onClose={close}>
      <ChoiceList
        label="File, symbol or command"
        placeholder="A file or file:line, @ for a symbol, > for a command"
        typed={typed}
        onType={setTyped}
        choices={choices}
        isLoading={isLoading}
        onChoose={choose}
      >
        <Problem message={symbols.failure?.message} />
        {choices.length === 0 && !isLoading && (
          <p className="dim">{wanted ? 'Nothing matches.' : 'Type a part of its name.'}</p>
        )}
      </ChoiceList>
      {listed.length < repos.length && (
        <p className="dim">Only the files and symbols of {listed[0].name} are listed. A search covers every repo.</p>
      )}
    </Dialog>
  );
}
