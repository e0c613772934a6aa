const isLoopback = (url: string): boolean =>
  /^(localhost|127\.[\d.]+|\[::1\])$|\.localhost$/.test(new URL(url).hostname);

/** Browsers ask the user's permission before a remote page may connect to localhost. */
export function needsLocalAccess(target: string, page: string): boolean {
  return URL.canParse(target) && isLoopback(target) && !isLoopback(page);
}
