import { Fragment, type ReactNode, useState } from 'react';

export function Tabs<Name extends string>({
  tabs,
  first,
}: {
  tabs: Record<Name, ReactNode>;
  first?: NoInfer<Name>;
}): ReactNode {
  const names = Object.keys(tabs) as Name[];
  const [chosen, choose] = useState(first ? names.indexOf(first) : 0);
  return (
    <>
      <div className="tabs">
        {names.map((name, i) => (
          <button key={name} type="button" className="quiet" aria-pressed={i === chosen} onClick={() => choose(i)}>
            {name}
          </button>
        ))}
      </div>
      <Fragment key={chosen}>{tabs[names[chosen]]}</Fragment>
    </>
  );
}
