import type { ReactNode } from 'react';
import { sum } from '../../core/collections';
import { LANGUAGES } from '../../core/languages';
import { counted, grouped } from '../../core/wording';
import type { Overview } from '../../engine/api';

const HUES = [195, 260, 60, 330, 145, 25];

export function Languages({ languages }: Pick<Overview, 'languages'>): ReactNode {
  const named = languages.filter(({ language }) => language !== 'other').slice(0, HUES.length);
  const rest = sum(languages.map(({ files }) => files)) - sum(named.map(({ files }) => files));
  const shares = [
    ...named.map(({ language, files }, i) => ({
      label: LANGUAGES[language].label,
      files,
      colour: `oklch(0.68 0.13 ${HUES[i]})`,
    })),
    ...(rest > 0 ? [{ label: 'Other', files: rest, colour: 'var(--line-strong)' }] : []),
  ];
  return (
    <section aria-label="Languages">
      <h3>
        Languages <span className="dim">by files</span>
      </h3>
      <div className="language-bar">
        {shares.map(({ label, files, colour }) => (
          <span
            key={label}
            title={`${label}: ${counted(files, 'file')}`}
            style={{ flexGrow: files, background: colour }}
          />
        ))}
      </div>
      <ul className="language-list">
        {shares.map(({ label, files, colour }) => (
          <li key={label}>
            <span className="swatch" style={{ background: colour }} /> {label}{' '}
            <span className="dim figures">{grouped(files)}</span>
          </li>
        ))}
      </ul>
    </section>
  );
}
