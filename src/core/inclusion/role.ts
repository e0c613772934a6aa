/** Classifies a file as source, test, doc and so on, by its path. */
import { memoised } from '../collections';
import { LANGUAGES, type Language } from '../languages';
import { fileName, folderOf, type RepoPath } from '../paths';

/** File cards are embedded in this order. */
export const ROLES = ['source', 'doc', 'example', 'config', 'test', 'generated'] as const;
export type Role = (typeof ROLES)[number];

const TEST_FOLDER =
  /(^|[/._-])(tests?|specs?|e2e|fixtures?|testdata|__\w+__|mocks?|test[_-]?(suite|utils?|helpers?))\//i;
const TEST_NAME =
  /[._-](tests?|specs?|test-d|e2e)\.\w+$|^tests?[._-]|^conftest\.py$|\.snap$|[a-z\d](Tests?|Spec|TestCase)\.\w+$/;
const EXAMPLE_FOLDER = /(^|\/)(_?examples?|samples?|demos?|playgrounds?|bench(es|marks?)?|sandbox|templates?-[^/]+)\//i;
/** JVM languages spell out a package as folders, and `com/example` does not hold examples. */
const PACKAGE_FOLDERS = /(?<=src\/main\/).*\//;
const GENERATED_FOLDER = /(^|\/)(dist|vendor|third[_-]?party|_*generated_*)\//i;
const GENERATED_NAME = /(\.(pb|gen|g|generated|designer|bundle)\.\w+|_pb2(_grpc)?\.py)$/i;
const DOC_FOLDER = /(^|\/)(docs?|documentation|website|www)\//i;
const CONFIG_NAME = /^\.|[.-](config|conf)\.[cm]?[jt]s$/;

const FOLDERS: [Role, RegExp][] = [
  ['generated', GENERATED_FOLDER],
  ['test', TEST_FOLDER],
  ['example', EXAMPLE_FOLDER],
  ['doc', DOC_FOLDER],
];

/** This is cached because a repo has far fewer folders than files. */
const roleOfFolder = memoised((full): Role | 'none' => {
  const folder = `${full}/`.replace(PACKAGE_FOLDERS, '');
  return FOLDERS.find(([, pattern]) => pattern.test(folder))?.[0] ?? 'none';
});

export function roleOf(path: RepoPath, language: Language): Role {
  const [byFolder, name, { kind }] = [roleOfFolder(folderOf(path)), fileName(path), LANGUAGES[language]];
  if (byFolder === 'generated' || GENERATED_NAME.test(name)) return 'generated';
  if (byFolder === 'test' || (kind === 'code' && TEST_NAME.test(name))) return 'test';
  if (kind === 'prose') return 'doc';
  if (byFolder !== 'none') return byFolder;
  return kind === 'data' || CONFIG_NAME.test(name) ? 'config' : 'source';
}

const TEST_SUPPORT = /(^|[/_])(fixtures?|testdata|support|helpers?|mocks?|snapshots?)_*\//i;
/** The test runners of these languages find tests by file name. */
const RUN_BY_NAME = /\.(py|go)$/;

/** Tests whether a file with the role 'test' is only a fixture or utility, with no tests of its own. */
export function isTestSupport(path: RepoPath): boolean {
  const name = fileName(path);
  if (name === 'conftest.py') return true;
  return !TEST_NAME.test(name) && (RUN_BY_NAME.test(name) || TEST_SUPPORT.test(path));
}
