/** As jsx-runtime.ts, for development. It wraps no component, because hot reloading knows each by its identity. */
import * as react from 'react/jsx-dev-runtime';
import { safeProps } from './props';

export { Fragment, type JSX } from 'react/jsx-dev-runtime';

export const jsxDEV: typeof react.jsxDEV = (type, props, ...rest) =>
  react.jsxDEV(type, safeProps(type, props as Record<string, unknown>), ...rest);
