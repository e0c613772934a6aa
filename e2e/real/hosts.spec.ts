import { serveApp } from '../../src/cli/serve';
import { commandLine } from '../support/command';
import { drive, expect, test } from '../support/fixtures';
import { mainJourney, realHistory } from '../support/history';
import { GIT_HOSTS } from './programs';

for (const [name, start] of Object.entries(GIT_HOSTS)) {
  test(`the main journey on ${name}, in the page and with the command`, async ({ page }) => {
    const repo = realHistory();
    const [host, site] = await Promise.all([start(repo), serveApp('dist', 0)]);
    await page.goto(`http://localhost:${site.address().port}/`);
    const app = drive(page);
    await mainJourney(app, { repo, ...host });
    await expect(page.getByText('Up to date')).toBeVisible();

    const older = repo.git('rev-parse', 'HEAD~9');
    const pinned = await app.index(host.url, { ref: older.slice(0, 7), root: 'docs' });
    expect(pinned.index.commit).toBe(older);

    const { json, run } = commandLine();
    const url = host.token ? host.url.replace('://', `://${host.token}@`) : host.url;
    const { index } = await json('index', url, '--no-cards');
    repo.commit({ 'new.txt': 'novelty' });
    host.publish();
    expect((await json('status', url)).freshness).toMatchObject(repo.distance(index.commit));
    expect((await run('search', '"novelty" path:new.txt', url)).out).toBe('new.txt:1: novelty\n');
    host.stop();
    site.closeAllConnections();
    site.close();
  });
}
