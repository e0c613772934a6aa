import { onTestFinished } from 'vitest';
import { startEngine } from './engine';
import { gitHubServer } from './github';

/** A page on a static host, with neither relay nor proxy. */
export async function onGitHub(source) {
  const gitHub = await gitHubServer(source);
  onTestFinished(gitHub.close);
  const hosts = { api: `${gitHub.origin}/api`, raw: `${gitHub.origin}/raw` };
  return {
    gitHub,
    ...(await startEngine({
      network: { settings: async () => ({ gitProxy: '' }), relay: async () => undefined },
      gitHub: hosts,
    })),
  };
}
