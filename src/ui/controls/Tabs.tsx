import { type ReactNode, useState } from 'react';

export function Tabs<Name extends string>({
  tabs,
  first,
}: {
  tabs: Record<Name, ReactNode>;
  first?: NoInfer<Name>;
}): ReactNode {
  const names = Object.keys(tabs) as Name[];
  const [chosen, choose] = useState(first ?? names[0]);
  return (
    <>
      <nav className="tabs">
        {names.map((name) => (
          <button
            key={name}
            type="button"
            className="quiet"
            aria-pressed={name === chosen}
            onClick={() => choose(name)}
          >
            {name}
          </button>
        ))}
      </nav>
      {tabs[chosen]}
    </>
  );
}
