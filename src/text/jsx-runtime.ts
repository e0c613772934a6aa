/**
 * React's JSX runtime, with every string made safe to show (see core/bidi.ts). tsconfig.json names it as the
 * `jsxImportSource`, so all JSX passes through it and no component has to remember.
 */
import type { ElementType, FunctionComponent, ReactNode } from 'react';
import * as react from 'react/jsx-runtime';
import { safeChildren, safeProps } from './props';

export { Fragment, type JSX } from 'react/jsx-runtime';

const wrappers = new WeakMap<object, FunctionComponent>();

/** A component can return a string without any JSX around it. */
function safeType(type: ElementType): ElementType {
  if (typeof type !== 'function' || type.prototype?.isReactComponent) return type;
  if (!wrappers.has(type)) wrappers.set(type, (props) => safeChildren((type as FunctionComponent)(props)) as ReactNode);
  return wrappers.get(type) as FunctionComponent;
}

const guarded =
  (create: typeof react.jsx): typeof react.jsx =>
  (type, props, key) =>
    create(safeType(type), safeProps(type, props as Record<string, unknown>), key);

export const jsx = guarded(react.jsx);
export const jsxs = guarded(react.jsxs);
