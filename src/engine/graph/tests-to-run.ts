/** Picks the test files to run for a change. The graph misses tests that are many steps away, so names count too. */
import { isTestSupport, roleOf } from '../../core/inclusion/role';
import { LANGUAGES, languageOfPath } from '../../core/languages';
import { fileName, nameWithoutExtension } from '../../core/paths';
import type { Changes } from '../api';

const NEAR_STEPS = 2;
const MOST_NAMES = 30;
/** A name of several words is specific enough that a test which contains it is about it. */
const LONG_NAME = /^(?=\w{8,}$)\w*([a-z][A-Z]|[a-z]_[a-z])/;

function isTest(path: string): boolean {
  const language = languageOfPath(path);
  return roleOf(path, language) === 'test' && LANGUAGES[language].kind === 'code' && !isTestSupport(path);
}

/** `filesMatching` runs a query on the repo. */
export async function testsToRun(
  { files, symbols, affected, affectedFiles }: Omit<Changes, 'tests'>,
  filesMatching: (query: string) => Promise<{ path: string }[]>,
): Promise<string[]> {
  const changed = [...symbols.modified, ...symbols.removed].filter(({ path }) => !isTest(path));
  const near = affected.filter((one) => one.distance <= NEAR_STEPS && one.resolved && !one.isTest);
  const names = [...new Set([...changed, ...near].map(({ name }) => name))].filter((name) => LONG_NAME.test(name));
  const query = `/${names.slice(0, MOST_NAMES).join('|')}/ is:test`;
  const naming = names.length > 0 ? await filesMatching(query) : [];

  const words = new Set(changed.flatMap(({ name, path }) => [name, nameWithoutExtension(path)]));
  const isNamesake = (path: string): boolean =>
    fileName(path)
      .split(/\.|^test_|_test(?=\.)/)
      .some((word) => words.has(word));
  const reached = affectedFiles.filter(({ hasTests }) => hasTests);
  const others = [
    ...reached.filter(({ resolved, distance }) => resolved && distance <= NEAR_STEPS),
    ...naming.filter(({ path }) => isTest(path)),
    ...reached,
  ].map(({ path }) => path);
  return [...new Set([...[...files.added, ...files.modified].filter(isTest), ...others.filter(isNamesake), ...others])];
}
