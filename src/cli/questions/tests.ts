/** The test files that a change calls for. The graph misses those that reach it over many steps, so names count too. */
import { isTestSupport, roleOf } from '../../core/inclusion/role';
import { LANGUAGES, languageOfPath } from '../../core/languages';
import { fileName, nameWithoutExtension } from '../../core/paths';
import type { Changes } from '../../engine/api';
import type { Asked } from '../session';

const NEAR_STEPS = 2;
const MOST_NAMES = 30;
/** Of several words, so that a test which has it is about it. */
const TELLING_NAME = /^(?=\w{8,}$)\w*([a-z][A-Z]|[a-z]_[a-z])/;

function isTest(path: string): boolean {
  const language = languageOfPath(path);
  return roleOf(path, language) === 'test' && LANGUAGES[language].kind === 'code' && !isTestSupport(path);
}

export async function testsToRun({ service, repo, signal }: Asked, changes: Changes): Promise<string[]> {
  const { files, symbols, affected, affectedFiles } = changes;
  const changed = [...symbols.modified, ...symbols.removed].filter(({ path }) => !isTest(path));
  const near = affected.filter((one) => one.distance <= NEAR_STEPS && one.resolved && !one.isTest);
  const names = [...new Set([...changed, ...near].map(({ name }) => name))].filter((name) => TELLING_NAME.test(name));
  const query = `/${names.slice(0, MOST_NAMES).join('|')}/ is:test`;
  const options = { repoId: repo.id, countByFile: true, lineLimit: 0, signal };
  const naming = names.length > 0 ? ((await service.search(query, options)).files ?? []) : [];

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
