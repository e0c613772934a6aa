/** The user's permission for each git host, with which the extension clones from it directly. */

const permissionFor = (url: string): chrome.permissions.Permissions => ({ origins: [`${new URL(url).origin}/*`] });

export const mayReach = (url: string): Promise<boolean> => chrome.permissions.contains(permissionFor(url));

/** Chrome asks the user only in answer to a click or a key. */
export const askToReach = (url: string): Promise<boolean> =>
  chrome.permissions.request(permissionFor(url)).catch(() => false);
