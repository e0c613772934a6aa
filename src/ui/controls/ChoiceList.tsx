import { type KeyboardEvent, type ReactNode, useEffect, useId, useState } from 'react';

export interface Choice {
  label: string;
  note: string;
  run(): unknown;
}

interface Props {
  label: string;
  placeholder: string;
  typed: string;
  onType(typed: string): void;
  choices: Choice[];
  /** The choices for the typed text are still loading. Enter then waits for them. */
  isLoading?: boolean;
  onChoose(choice: Choice): void;
  /** Shown between the field and the list. */
  children?: ReactNode;
}

/** A text field above a list of choices, which the arrow keys select. */
export function ChoiceList({
  label,
  placeholder,
  typed,
  onType,
  choices,
  isLoading,
  onChoose,
  children,
}: Props): ReactNode {
  const [active, setActive] = useState(0);
  const [isEntered, setEntered] = useState(false);
  useEffect(() => {
    if (!isEntered || isLoading) return;
    setEntered(false);
    if (choices[active]) onChoose(choices[active]);
  });
  const id = useId();
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) setActive((active + step + choices.length) % Math.max(1, choices.length));
    else if (event.key === 'Enter') setEntered(true);
    else return;
    event.preventDefault();
  };
  return (
    <section>
      <input
        role="combobox"
        aria-label={label}
        aria-expanded={choices.length > 0}
        aria-controls={id}
        aria-activedescendant={choices[active] ? `${id}-${active}` : undefined}
        placeholder={placeholder}
        value={typed}
        spellCheck={false}
        data-autofocus
        onKeyDown={onKeyDown}
        onChange={({ target }) => {
          onType(target.value);
          setActive(0);
          setEntered(false);
        }}
      />
      {children}
      <div id={id} role="listbox" aria-label="Choices" className="options scroll-list" hidden={choices.length === 0}>
        {choices.map((choice, i) => (
          <div
            // biome-ignore lint/suspicious/noArrayIndexKey: two choices can read the same, and a row holds no state
            key={i}
            id={`${id}-${i}`}
            ref={(row) => void (i === active && row?.scrollIntoView({ block: 'nearest' }))}
            role="option"
            tabIndex={-1}
            aria-selected={i === active}
            onMouseDown={() => onChoose(choice)}
          >
            <span className="clipped choice">{choice.label}</span>
            <span className="dim clipped">{choice.note}</span>
          </div>
        ))}
      </div>
    </section>
  );
}
