const isLoopback = (url: string): boolean =>
  /^(localhost|127\.[\d.]+|\[::1\])$|\.localhost$/.test(new URL(url).hostname);

/** Browsers ask the user before a page from elsewhere may reach this machine's own servers. */
export function needsLocalAccess(target: string, page: string): boolean {
  return URL.canParse(target) && isLoopback(target) && !isLoopback(page);
}
