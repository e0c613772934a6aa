import { byteSize } from '../wording';

export type SkipReason =
  | { kind: 'too-large'; bytes: number; limit: number }
  /** `isSetting`: the rule is an exclude pattern from the settings, and not a line of a file. */
  | { kind: 'ignored'; rule: string; from: string; isSetting?: boolean }
  | { kind: 'secret'; rule: string }
  | { kind: 'hidden' }
  | { kind: 'binary' }
  | { kind: 'minified' }
  | { kind: 'lock-file' }
  | { kind: 'lfs-pointer' }
  | { kind: 'symlink' }
  | { kind: 'submodule' }
  /** The source lists the file but cannot supply it. A later scan retries. */
  | { kind: 'unavailable'; cause: string }
  | { kind: 'failed'; message: string };

/** The reason for a file whose content is a key. Unlike rules about names, an include pattern cannot override it. */
export const PRIVATE_KEY = { kind: 'secret', rule: 'private key' } as const;

export function describeSkip(reason: SkipReason): string {
  switch (reason.kind) {
    case 'too-large':
      // A host that filters files by size does not say how large they are.
      return byteSize(reason.bytes) === byteSize(reason.limit)
        ? `Too large: over the limit of ${byteSize(reason.limit)}`
        : `Too large: ${byteSize(reason.bytes)}, and the limit is ${byteSize(reason.limit)}`;
    case 'ignored':
      return `Ignored by “${reason.rule}” in ${reason.from}`;
    case 'secret':
      if (reason.rule === PRIVATE_KEY.rule) return 'A private key, which is never indexed or shown';
      return `May hold a secret (“${reason.rule}” in the defaults); include its exact path to index it`;
    case 'hidden':
      return 'Tracked by git, but the browser hides files with this name';
    case 'binary':
      return 'Binary file';
    case 'minified':
      return 'Minified or generated for machines';
    case 'lock-file':
      return 'Lock file of a package manager';
    case 'lfs-pointer':
      return 'Git LFS pointer: the content is not in the repository';
    case 'symlink':
      return 'Symlink: links are not followed';
    case 'submodule':
      return 'Submodule: check it out, or add its repository, to search it';
    case 'unavailable':
      return reason.cause;
    case 'failed':
      return `Could not be read: ${reason.message}`;
  }
}
