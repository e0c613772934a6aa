/** Host permissions let the extension clone from a git host directly, without a CORS proxy. */

const permissionFor = (url: string): chrome.permissions.Permissions => ({ origins: [`${new URL(url).origin}/*`] });

export const mayReach = (url: string): Promise<boolean> => chrome.permissions.contains(permissionFor(url));

/** Chrome shows the prompt only during a user gesture. At any other time this resolves to false. */
export const askToReach = (url: string): Promise<boolean> =>
  chrome.permissions.request(permissionFor(url)).catch(() => false);
