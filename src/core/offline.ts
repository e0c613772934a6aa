/** The service worker sends this to a page while the app is not yet fully cached for offline use. */
export interface OfflineGaps {
  /** The missing parts, named for the user, with the most important first. */
  missing: string[];
  /** The cached share of the app's bytes, from 0 to 1. */
  share: number;
  /** The reason why the last download attempt stopped. It is absent during a download. */
  message?: string;
}
