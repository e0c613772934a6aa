/** The development version of jsx-runtime.ts. It wraps no component, since hot reloading tracks them by identity. */
import * as react from 'react/jsx-dev-runtime';
import { safeProps } from './props';

export { Fragment, type JSX } from 'react/jsx-dev-runtime';

export const jsxDEV: typeof react.jsxDEV = (type, props, ...rest) =>
  react.jsxDEV(type, safeProps(type, props as Record<string, unknown>), ...rest);
