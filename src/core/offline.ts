/** What the service worker tells a page, while the app is not yet whole in its caches. */
export interface OfflineGaps {
  /** In a user's words, the most important first. */
  missing: string[];
  /** Of the bytes that are there, from 0 to 1. */
  share: number;
  /** Why the last round of downloads has ended. Absent while it is under way. */
  message?: string;
}
