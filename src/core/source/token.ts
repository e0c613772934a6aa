/** Git hosts take a token as the password of HTTP Basic authentication, each with a user name of its own. */
function userFor(host: string, token: string): string {
  if (host === 'github.com') return 'x-access-token';
  // Bitbucket has one name for an account's API tokens and one for a repository's access tokens.
  if (host === 'bitbucket.org') return token.startsWith('ATAT') ? 'x-bitbucket-api-token-auth' : 'x-token-auth';
  // GitLab asks for this name with an OAuth token. With any other, it accepts any name, as Gitea and GitHub Enterprise do.
  return 'oauth2';
}

/** `user:password` is sent as it is, for a server that wants both. */
export function authorization(host: string, token: string): string {
  const pair = token.includes(':') ? token : `${userFor(host, token)}:${token}`;
  return `Basic ${btoa(String.fromCharCode(...new TextEncoder().encode(pair)))}`;
}
