/** A file's imports are stored in the index, so that a query over all files does not have to parse them. */
import type { Language } from '../languages';
import type { RepoPath } from '../paths';

export interface Import {
  /** The module specifier, as it is written. */
  source: string;
  /** '*' as `imported` is the module itself; as `local`, it is everything in the module. */
  names: [imported: string, local: string][];
  /** The import does not exist at run time: it is `import type`, or under Python's `TYPE_CHECKING`. */
  isTypeOnly?: boolean;
  /** The import is inside a Python function, which is the usual way to break an import cycle. */
  isDeferred?: boolean;
}

export interface Links {
  imports: Import[];
  /** Its package or namespace, in languages that declare one. */
  namespace?: string;
}

export interface GraphFile {
  path: RepoPath;
  language: Language;
  namespace?: string;
  /** Kept only for the manifests that imports are resolved with. */
  text?: string;
}
