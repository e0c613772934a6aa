/** Compares the path of a frame, as it was on another machine, with a path in a repo. */
import { fileName, nameWithoutExtension, type RepoPath } from '../paths';
import type { TraceFrame } from './frames';

/** The folders in which package managers install. The name that follows is the package's. */
const PACKAGE =
  /.*(?:node_modules\/(?:@[^/]+\/)?|(?:site|dist)-packages\/|\/registry\/src\/[^/]+\/|\/gems\/|\/vendor\/[^/]+\/|\/pkg\/mod\/[^@]*?\/(?=[^/]+(?:\/v\d+)?@))([^/@]+)/;
const RUNTIME =
  /^node:|^internal\/|^<|\/rustc\/|\/lib\/(?:python|ruby)[\d./]*\/|\/Lib\/|\/go[\d.-]*\/src\/(?!\w+\.\w+\/)|^(?:java|javax|jdk|sun|kotlin|scala)\//;
const COMPILED = /\.[cm]?js$/;

/** The number of names at the end of both paths that are equal. */
export function sharedEnd(printed: string, path: RepoPath): number {
  const [a, b] = [printed, path].map((one) => one.split('/').reverse());
  const differs = b.findIndex((name, i) => name !== a[i]);
  return differs < 0 ? b.length : differs;
}

/** A frame's file has this name before its extension. Without a path, that is a guess from the frame's class. */
export function stemsOf({ path, qualifiers }: TraceFrame): string[] {
  return path ? [nameWithoutExtension(path)] : qualifiers.slice(-2);
}

/** A compiled file stands for its source, such as `dist/a.js` for `src/a.ts`. */
export function isSameFileName(printed: string, path: RepoPath): boolean {
  return fileName(printed) === fileName(path) || (COMPILED.test(printed) && /\.(?:[cm]?tsx?|jsx)$/.test(path));
}

const plain = (name: string): string => name.toLowerCase().replace(/-\d.*|\.(?:js|py|rb|rs)$|[^a-z\d/]/g, '');

/** Whether the frame is in a runtime's library, or in an installed package that is not this repo. */
export function isForeign(printed: string, path: RepoPath, packageNames: readonly string[]): boolean {
  const name = PACKAGE.exec(printed)?.[1];
  if (name === undefined) return RUNTIME.test(printed) && !`/${printed}`.endsWith(`/${path}`);
  // `lib/router/index.js` is a part of its repo, and not the package `router`.
  const folders = printed.includes('node_modules/') && /^(?:lib|src)\//.test(path) ? [] : path.split('/').slice(0, 3);
  return ![...packageNames, ...folders].some((one) => plain(one) === plain(name));
}
