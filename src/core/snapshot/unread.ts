import type { SkipReason } from '../inclusion/skip-reason';
import { extensionOf } from '../paths';
import type { SkippedPath, Snapshot } from './snapshot';

/** These reasons are limits or failures. The others are deliberate rules. */
const UNREAD: SkipReason['kind'][] = [
  'too-large',
  'binary',
  'minified',
  'lfs-pointer',
  'hidden',
  'unavailable',
  'failed',
];
/** Nobody looks for text in these, and nearly every repo has some. */
const MEDIA = new Set(
  'png jpg jpeg gif webp avif ico icns bmp tif tiff psd woff woff2 ttf otf eot mp3 mp4 m4a ogg wav flac webm mov avi'.split(
    ' ',
  ),
);

export const isMedia = (path: string): boolean => MEDIA.has(extensionOf(path));

/** Lists the skipped files that might contain a match but could not be searched. */
export function unreadIn({ skipped }: Pick<Snapshot, 'skipped'>): SkippedPath[] {
  return skipped.filter(({ path, reason }) => UNREAD.includes(reason.kind) && !isMedia(path));
}
