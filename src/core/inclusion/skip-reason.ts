import { byteSize } from '../wording';

export type SkipReason =
  | { kind: 'too-large'; bytes: number; limit: number }
  | { kind: 'binary' }
  | { kind: 'minified' }
  | { kind: 'lock-file' }
  | { kind: 'lfs-pointer' }
  | { kind: 'symlink' }
  | { kind: 'submodule' }
  | { kind: 'failed'; message: string };

export function describeSkip(reason: SkipReason): string {
  switch (reason.kind) {
    case 'too-large':
      return `Too large: ${byteSize(reason.bytes)}, and the limit is ${byteSize(reason.limit)}`;
    case 'binary':
      return 'Binary file';
    case 'minified':
      return 'Minified: nearly all of it is on very long lines';
    case 'lock-file':
      return 'Lock file of a package manager';
    case 'lfs-pointer':
      return 'Git LFS pointer: the content is not in the repository';
    case 'symlink':
      return 'Symlink: links are not followed';
    case 'submodule':
      return 'Submodule: add its repository to search it';
    case 'failed':
      return `Could not be read: ${reason.message}`;
  }
}
