/** All sites of one origin can read each other's browser storage, whatever their paths. */

/** These hosts give each owner one host name, and serve the owner's projects at paths below it. */
const PAGES_HOSTS = /\.(github\.io|gitlab\.io|codeberg\.page|bitbucket\.io|srht\.site)\.?$/;

/** Whether the site was built for its own origin or a shared one. If it is empty, the address decides. */
export type OriginSetting = 'own' | 'shared' | '';

/** The URL is that of the folder that the app is served from. */
export function isOriginShared({ hostname, pathname }: URL, setting: OriginSetting): boolean {
  return setting ? setting === 'shared' : pathname !== '/' || PAGES_HOSTS.test(hostname);
}

declare global {
  /** Set by the build, from `TIDEMARK_ORIGIN`. */
  const __ORIGIN_SETTING__: OriginSetting;
}
