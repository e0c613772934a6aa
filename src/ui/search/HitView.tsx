import { ChevronsDownUp, ChevronsUpDown, CircleHelp } from 'lucide-react';
import { type ReactNode, useMemo, useState, useSyncExternalStore } from 'react';
import { rememberSearch } from '../../client/recent';
import { view } from '../../client/view';
import { cellLabel } from '../../core/inclusion/notebook';
import { excerptLines } from '../../core/keyword/excerpt';
import type { Highlighter } from '../../core/keyword/highlight';
import { ORIGIN_LABELS } from '../../core/wording';
import type { Hit, Repo } from '../../engine/api';
import { CodeLines } from '../code/CodeLines';
import type { ColouredFile } from '../code/use-tokens';
import { IconButton } from '../controls/IconButton';
import { Menu } from '../controls/Menu';
import { NameLabel } from '../controls/NameLabel';
import { ViewLink } from '../controls/ViewLink';
import { excerptActions } from './excerpt-actions';
import { isOpenIn } from './use-extent';

const EXCERPT_LINES = 7;

export function HitLink({
  hit,
  className = '',
  children,
}: {
  hit: Hit;
  className?: string;
  children: ReactNode;
}): ReactNode {
  const { repoId, path, startLine, endLine } = hit;
  // This subscribes to one boolean, since with the whole view every keystroke would render every hit again.
  const isOpen = useSyncExternalStore(view.subscribe, () => isOpenIn(view.get(), hit));
  return (
    <ViewLink
      className={`hit-code ${className}`}
      aria-current={isOpen || undefined}
      to={{ in: repoId, file: path, lines: [startLine, endLine] }}
      draggable={false}
      onClick={() => rememberSearch(view.get())}
    >
      {children}
    </ViewLink>
  );
}

interface Props {
  hit: Hit;
  repo: Repo;
  file: ColouredFile | undefined;
  highlight: Highlighter;
  expanded: boolean;
  onToggle(): void;
}

export function HitView({ hit, repo, file, highlight, expanded, onToggle }: Props): ReactNode {
  const { startLine, endLine, text, qualifiedName, signature, why = [] } = hit;
  const [explained, setExplained] = useState(false);
  const highlights = useMemo(() => highlight(text), [highlight, text]);
  const rows = useMemo(
    () =>
      excerptLines(hit, highlight, EXCERPT_LINES).flatMap(({ line }) =>
        hit.startLine <= line && line <= hit.endLine ? line - hit.startLine : [],
      ),
    [hit, highlight],
  );
  const above = signature?.text.split('\n', Math.max(0, startLine - signature.line)).join('\n');
  const byMeaning =
    highlights.length === 0 && why.some(({ signal, points }) => /^(meaning|card)/.test(signal) && points > 0);
  return (
    <div className="hit">
      <div className="hit-bar">
        {qualifiedName && <NameLabel name={qualifiedName} />}
        <span className="figures hit-lines">
          {startLine === endLine ? `line ${startLine}` : `lines ${startLine}–${endLine}`}
        </span>
        {hit.cell && <span className="figures">{cellLabel(hit.cell, hit.text)}</span>}
        {hit.origin && <span className="badge good">{ORIGIN_LABELS[hit.origin]}</span>}
        {byMeaning && <span className="badge">by meaning</span>}
        <span className="grow" />
        {endLine - startLine >= rows.length && (
          <IconButton
            icon={expanded ? ChevronsDownUp : ChevronsUpDown}
            label={expanded ? 'Show less' : 'Show all lines'}
            onClick={onToggle}
          />
        )}
        <Menu
          label="Hit actions"
          groups={() => [
            ...excerptActions(repo, hit),
            [
              {
                icon: CircleHelp,
                label: explained ? 'Hide why' : 'Why this result?',
                run: () => setExplained(!explained),
              },
            ],
          ]}
        />
      </div>
      {explained && (
        <dl className="why">
          {why.map(({ signal, label, points }) => (
            <div key={signal}>
              <dt>{label}</dt>
              <dd className="figures">
                {points.toLocaleString('en', {
                  signDisplay: 'always',
                  minimumFractionDigits: 1,
                  maximumFractionDigits: 1,
                })}
              </dd>
            </div>
          ))}
        </dl>
      )}
      <HitLink hit={hit}>
        {signature && above && (
          <CodeLines text={above} file={file} firstLine={signature.line} marks={highlight(above)} />
        )}
        <CodeLines
          text={text}
          file={file}
          firstLine={startLine}
          marks={highlights}
          outdent={signature?.text.search(/\S/)}
          rows={expanded ? undefined : rows}
        />
      </HitLink>
    </div>
  );
}
