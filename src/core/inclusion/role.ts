/** What a file is for, judged by its path as a person would. */
import { LANGUAGES, type Language } from '../languages';
import { fileName, type RepoPath } from '../paths';

/** In the order in which their cards are made. */
export const ROLES = ['source', 'doc', 'example', 'config', 'test', 'generated'] as const;
export type Role = (typeof ROLES)[number];

const TEST_FOLDER =
  /(^|[/._-])(tests?|specs?|e2e|fixtures?|testdata|__\w+__|mocks?|test[_-]?(suite|utils?|helpers?))\//i;
const TEST_NAME =
  /[._-](tests?|specs?|test-d|e2e)\.\w+$|^tests?[._-]|^conftest\.py$|\.snap$|[a-z\d](Tests?|Spec|TestCase)\.\w+$/;
const EXAMPLE_FOLDER = /(^|\/)(_?examples?|samples?|demos?|playgrounds?|bench(es|marks?)?|sandbox|templates?-[^/]+)\//i;
/** Java and its kin spell out a package as folders, and `com/example` is no example. */
const PACKAGE_FOLDERS = /(?<=src\/main\/).*\//;
const GENERATED =
  /(^|\/)(dist|vendor|third[_-]?party|_*generated_*)\/|(\.(pb|gen|g|generated|designer|bundle)\.\w+|_pb2(_grpc)?\.py)$/i;
const DOC_FOLDER = /(^|\/)(docs?|documentation|website|www)\//i;
const CONFIG_NAME = /^\.|[.-](config|conf)\.[cm]?[jt]s$/;

export function roleOf(fullPath: RepoPath, language: Language): Role {
  const path = fullPath.replace(PACKAGE_FOLDERS, '');
  const { kind } = LANGUAGES[language];
  if (GENERATED.test(path)) return 'generated';
  if (TEST_FOLDER.test(path) || (kind === 'code' && TEST_NAME.test(fileName(path)))) return 'test';
  if (kind === 'prose') return 'doc';
  if (EXAMPLE_FOLDER.test(path)) return 'example';
  if (DOC_FOLDER.test(path)) return 'doc';
  return kind === 'data' || CONFIG_NAME.test(fileName(path)) ? 'config' : 'source';
}
