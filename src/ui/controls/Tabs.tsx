import { Fragment, type ReactNode, useState } from 'react';

export function Tabs<Name extends string>({
  tabs,
  first,
  kept,
}: {
  tabs: Record<Name, ReactNode>;
  first?: NoInfer<Name>;
  /** The selected tab's index and its setter, if the parent holds that state. */
  kept?: [number, (chosen: number) => void];
}): ReactNode {
  const names = Object.keys(tabs) as Name[];
  const own = useState(first ? names.indexOf(first) : 0);
  const [chosen, choose] = kept ?? own;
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
