import { Search } from 'lucide-react';
import { type ClipboardEvent, type KeyboardEvent, type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import { isInEditor, isInSidePanel, isOnTeam } from '../../client/host';
import { isNarrow } from '../../client/narrow';
import { endQuery, navigate, typeQuery, view } from '../../client/view';
import { LONGEST, readingOf } from '../../core/query/reading';
import { parseRemoteAddress } from '../../core/source/remote-address';
import type { Repo } from '../../engine/api';
import { useObserved } from '../controls/hooks';
import { reposToList, useIndexedPaths } from '../files/use-paths';
import { parsePullUrl, pullView } from '../history/links';
import { showAddRepo } from '../repos/AddRemoteForm';
import { type Completion, completionsAt } from './completions';
import { QueryText } from './QueryText';
import './search.css';

const ROWS = { most: 8, usualLength: 100 };

/** A query is one row of transparent text over a coloured copy. A text is shown as it is, and the box grows to fit. */
export function SearchBox({ repos }: { repos: Repo[] }): ReactNode {
  const { q, readAs } = useObserved(view);
  const isText = q.includes('\n') || readingOf(q, readAs).readAs === 'text';
  const rows = isText ? Math.min(ROWS.most, Math.max(q.split('\n').length, Math.ceil(q.length / ROWS.usualLength))) : 1;
  const input = useRef<HTMLTextAreaElement>(null);
  const pastesWords = useRef(false);
  const copy = useRef<HTMLDivElement>(null);
  /** Undefined while no completions are wanted. */
  const [caret, setCaret] = useState<number>();
  const [active, setActive] = useState(-1);
  const files = useIndexedPaths(reposToList(repos), !isText && /\b(path|file|lang|language|ext):/.test(q));
  const paths = useMemo(() => files?.map(({ path }) => path) ?? [], [files]);
  const completions = caret === undefined || isText ? [] : completionsAt(q, caret, repos, paths);
  useEffect(() => {
    const box = input.current as HTMLTextAreaElement;
    // On a phone, the on-screen keyboard would cover the content.
    if (!isNarrow.get() || isInSidePanel) box.focus();
    // React's `onBeforeInput` does not fire for a deletion, so this uses the native event.
    const onBeforeInput = (): void => {
      if (box.value && box.selectionStart === 0 && box.selectionEnd === box.value.length) endQuery();
    };
    box.addEventListener('beforeinput', onBeforeInput);
    return () => box.removeEventListener('beforeinput', onBeforeInput);
  }, []);

  const type = (text: string, at: number | undefined): void => {
    typeQuery(text, { isPasted: pastesWords.current });
    pastesWords.current = false;
    setCaret(at);
    setActive(-1);
  };
  const complete = (completion: Completion): void => {
    flushSync(() => type(completion.query, completion.caret));
    input.current?.setSelectionRange(completion.caret, completion.caret);
  };
  const openedAsPull = (url: string): boolean => {
    const pull = parsePullUrl(url);
    if (!pull || isInEditor) return false;
    const known = repos.find(
      ({ source }) => source.kind === 'remote' && parseRemoteAddress(source.url).identity === pull.identity,
    );
    if (known && pull.ref) navigate({ q: '', ...pullView(known.id, pull.ref) });
    else if (isOnTeam) return false;
    else showAddRepo({ url });
    return true;
  };
  const onPaste = (event: ClipboardEvent): void => {
    const url = event.clipboardData.getData('text').trim();
    // A URL pasted in the middle of a query is text to search for.
    if ((!q.trim() || input.current?.selectionStart === 0) && openedAsPull(url)) event.preventDefault();
    // Not every log's line can be told from a query, so any pasted sentence stays out of links.
    else pastesWords.current = url.split(/\s+/, 3).length === 3;
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const { key } = event;
    if (key === 'Enter' && openedAsPull(q.trim())) event.preventDefault();
    if (completions.length === 0) return;
    if ((key === 'ArrowDown' || key === 'ArrowUp') && !completions[0].isGuess)
      setActive(
        (Math.max(active, key === 'ArrowUp' ? 0 : -1) + (key === 'ArrowUp' ? completions.length - 1 : 1)) %
          completions.length,
      );
    else if ((key === 'Tab' && !event.shiftKey) || (key === 'Enter' && active >= 0))
      complete(completions[Math.max(0, active)]);
    else if (key === 'Escape') setCaret(undefined);
    else return;
    event.preventDefault();
  };

  return (
    <div className={isText ? 'search-box has-text' : 'search-box'}>
      <Search size={15} />
      <div className="query-copy" aria-hidden>
        <div ref={copy}>
          {!isText && <QueryText query={q.slice(0, LONGEST.query)} />}
          {!isText && q.slice(LONGEST.query)}
        </div>
      </div>
      <textarea
        rows={rows}
        wrap={isText ? 'soft' : 'off'}
        enterKeyHint="search"
        ref={input}
        id="query"
        role="combobox"
        value={q}
        aria-label="Search code"
        aria-expanded={completions.length > 0}
        aria-controls="completions"
        aria-activedescendant={active >= 0 ? `completion-${active}` : undefined}
        placeholder="A question, a name, or a pasted error"
        autoComplete="off"
        autoCapitalize="off"
        spellCheck={false}
        onChange={({ target }) => type(target.value, target.selectionEnd ?? undefined)}
        onPaste={onPaste}
        onKeyDown={onKeyDown}
        onBlur={() => setCaret(undefined)}
        onScroll={({ currentTarget }) => copy.current?.style.setProperty('translate', `${-currentTarget.scrollLeft}px`)}
      />
      <div
        id="completions"
        role="listbox"
        aria-label="Completions"
        className="options completions"
        hidden={completions.length === 0}
      >
        {completions.map((completion, i) => (
          <div
            key={completion.text}
            id={`completion-${i}`}
            role="option"
            tabIndex={-1}
            aria-selected={i === active}
            onMouseDown={(event) => {
              event.preventDefault();
              complete(completion);
            }}
          >
            <code className="clipped">{completion.text}</code>
            <span className="dim grow">{completion.help}</span>
            {i === Math.max(0, active) && <kbd aria-hidden>Tab</kbd>}
          </div>
        ))}
      </div>
    </div>
  );
}
