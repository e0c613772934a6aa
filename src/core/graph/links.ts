/** What a file imports. It is stored, so that a question about all files need parse none. */
import type { Language } from '../languages';
import type { RepoPath } from '../paths';

export interface Import {
  /** As written. */
  source: string;
  /** '*' as `imported` is the module itself; as `local`, it is everything in the module. */
  names: [imported: string, local: string][];
  /** Gone when the program runs: `import type`, or under Python's `TYPE_CHECKING`. */
  isTypeOnly?: boolean;
  /** Within a function of Python, which is how a circle of imports is broken. */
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
