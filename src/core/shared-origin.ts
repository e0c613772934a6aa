/** All sites of one origin can read each other's browser storage, whatever their paths. */

/** These give an owner one host name, and put each of the owner's projects at a path below its root. */
const PAGES_HOSTS = /\.(github\.io|gitlab\.io|codeberg\.page|bitbucket\.io|srht\.site)\.?$/;

/** What the site's builder says of its origin. Empty leaves it to the site's address. */
export type OriginSetting = 'own' | 'shared' | '';

/** `siteRoot` is the folder that the app is served from. */
export function isOriginShared({ hostname, pathname }: URL, setting: OriginSetting): boolean {
  return setting ? setting === 'shared' : pathname !== '/' || PAGES_HOSTS.test(hostname);
}

declare global {
  /** Set by the build, from `TIDEMARK_ORIGIN`. */
  const __ORIGIN_SETTING__: OriginSetting;
}
