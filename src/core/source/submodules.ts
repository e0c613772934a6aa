import type { RepoPath } from '../paths';
import { parseGitConfig } from './git-config';
import { webUrlOfRemote } from './remote-address';

/** From a .gitmodules file, by path. A relative URL is relative to the repository's own. */
export function submoduleUrls(gitmodules: string, repoUrl: string): Map<RepoPath, string | undefined> {
  const settings = parseGitConfig(gitmodules);
  const paths = [...settings].filter(([name]) => /^submodule\..+\.path$/.test(name));
  return new Map(
    paths.map(([name, path]) => {
      const url = settings.get(name.replace(/path$/, 'url')) ?? '';
      return [path, webUrlOfRemote(/^\.\.?\//.test(url) ? new URL(url, `${repoUrl}/`).href : url)];
    }),
  );
}
