import { drive, expect, test } from './support/fixtures';
import { TestRepo } from './support/git';
import { viewerOf } from './support/reading';
import { WEB_APP } from './support/samples';
import { isFetch } from './support/servers';

const SESSION = WEB_APP['src/session.js'];
const box = (page) => page.getByLabel('Search code');
const chosen = (page) => page.locator('.chosen-line').nth(1);

async function sharedLink(page) {
  await page.getByRole('banner').getByRole('button', { name: 'Share' }).click();
  const link = await page.getByRole('textbox', { name: 'Link' }).inputValue();
  await page.keyboard.press('Escape');
  return link;
}

async function visit(chromium, link) {
  const page = await chromium.newPage();
  await page.goto(link);
  await drive(page).setPreferences({ cardsPaused: true });
  await page.getByRole('button', { name: 'Index this repo' }).click();
  return page;
}

test('the address is a link, which after a push shows the same code, and the way to it at the head', async ({
  page,
  chromium,
  app,
  host,
}) => {
  const source = new TestRepo(WEB_APP);
  const { id, index } = await app.index(host.serve(source));
  await box(page).fill('signCookie');
  await page.locator('.hit-code').first().click();
  await expect(chosen(page)).toContainText('function signCookie');
  const link = page.url();
  expect(link).toBe(await sharedLink(page));
  expect(link).toContain(`&commit=${index.commit}`);

  source.commit({ 'src/session.js': `// One.\n// Two.\n// Three.\n${SESSION}` });
  source.git('mv', 'src/session.js', 'src/cookies.js');
  source.commit({});
  const reader = await visit(chromium, link);
  await expect(chosen(reader)).toContainText('function signCookie');
  await expect(viewerOf(reader)).toContainText(
    'main has moved 2 commits since. These lines are the same there, and the file is now src/cookies.js.',
  );
  await expect(reader.getByText('the results here come from')).toContainText(source.head.slice(0, 7));
  await reader.reload();
  await reader.getByRole('link', { name: 'These lines at the head' }).click();
  await expect(reader).toHaveURL(
    new RegExp(`commit=${source.git('rev-parse', 'HEAD')}.*file=src/cookies.js&lines=6-9`),
  );
  await expect(chosen(reader)).toContainText('function signCookie');
  await expect(reader.locator('.revision-bar')).toBeHidden();

  // The sender's index is now behind the reader's link.
  await page.goto(reader.url());
  await expect(chosen(page)).toContainText('function signCookie');
  await expect(viewerOf(page)).toContainText('That is the head of main, which this index is behind.');
  await app.update(id);
  await expect(page.locator('.revision-bar')).toBeHidden();

  await reader.goto(link.replace(/&commit=\w+/, '').replace('session.js', 'cookies.js'));
  await expect(reader.locator('.chosen-line').first()).toContainText('// Three.');
  await reader.goto(link.replace(/&file=.*/, ''));
  await expect(reader.getByText('The link’s sender saw')).toContainText(index.commit.slice(0, 7));
  await reader.getByRole('button', { name: 'Index that commit too' }).click();
  await expect(reader.getByRole('article').first()).toContainText('src/session.js');

  await reader.goto(link.replace(index.commit, 'f'.repeat(40)));
  await expect(viewerOf(reader).getByRole('alert')).toContainText('fffffff');
  await expect(reader.locator('.chosen-line')).toHaveCount(0);
  await reader.close();
});

test('a link searches its own branch, Share takes the repo in view, and an error stays with its link', async ({
  page,
  app,
  host,
  site,
}) => {
  const [source, other] = [
    new TestRepo(WEB_APP),
    new TestRepo({ 'b.py': 'def refund_order(): pass\ndef walrus(): pass\n' }),
  ];
  source.git('checkout', '-qb', 'next');
  source.commit({ 'src/refund.js': 'export function refundOrder() {}\n' });
  source.git('checkout', '-q', 'main');
  const [url, otherUrl] = [host.serve(source), host.serve(other)];
  await app.index(url);
  await app.index(otherUrl);

  await page.goto(`${site.url}#repo=${url}&ref=gone&q=refundOrder`);
  await page.getByRole('button', { name: 'Index this repo' }).click();
  await expect(page.getByRole('alert')).toContainText('gone');
  await page.goto(`${site.url}#repo=${url}&ref=next&q=refundOrder`);
  await expect(page.getByRole('main')).toContainText('The files of next');
  await expect(page.getByRole('alert')).toBeHidden();
  await page.getByRole('button', { name: 'Index this repo' }).click();
  await expect(page.getByRole('article').first()).toContainText('refund.js');
  expect(await sharedLink(page)).toContain('&ref=next');
  await expect(page.getByRole('article').filter({ hasText: 'b.py' })).toBeHidden();
  await page.getByRole('link', { name: 'Search all repos' }).click();
  await page.getByRole('article').filter({ hasText: 'b.py' }).locator('.hit-code').first().click();
  await page.reload();
  await expect(page.getByRole('article').first()).toContainText('refund.js');

  await page.goto(`${site.url}#repo=${url}&ref=next`);
  await expect(page.getByRole('region', { name: 'Repo’s home' })).toContainText('next');
  await box(page).fill('"function refundOrder"');
  await expect(page.getByRole('article')).toContainText('refund.js');
  await box(page).fill('"def walrus"');
  await expect(page.getByRole('article')).toContainText('b.py');
  expect(await sharedLink(page)).toContain(`repo=${otherUrl}&`);
});

test('Share keeps a search of several repos, and the commit of results beside a file at a revision', async ({
  page,
  app,
  host,
  site,
}) => {
  const needles = (count) => ({ 'hay.txt': 'needle\n'.repeat(count) });
  const url = host.serve(new TestRepo(needles(600)));
  const { index } = await app.index(url);
  await app.index(host.serve(new TestRepo(needles(31))));
  const summary = page.getByRole('region', { name: 'Results' }).getByRole('status').first();
  await box(page).fill('"needle"');
  await expect(summary).toContainText('631 matching lines');
  const link = await sharedLink(page);
  expect([link, link.includes('all=1')]).toEqual([page.url(), true]);
  await page.goto('about:blank');
  await page.goto(link);
  await expect(summary).toContainText('631 matching lines');

  await page.goto(`${site.url}#repo=${url}&q=needle&file=hay.txt&at=main`);
  await expect(viewerOf(page)).toContainText('needle');
  expect(await sharedLink(page)).toContain(`commit=${index.commit}`);
});

test('a link keeps its folder, its lines’ log and its commit, past a lost branch and a failed download', async ({
  page,
  app,
  host,
  site,
}) => {
  const source = new TestRepo(WEB_APP);
  const commit = source.commit({ 'src/session.js': SESSION.replace('forge', 'fake') }, 'Reword');
  source.commit({ 'src/session.js': `${'// More.\n'.repeat(9)}${SESSION.replace('forge', 'fake')}` }, 'Shift');
  source.git('branch', 'side');
  const url = host.serve(source);
  const [link, index] = [
    `${site.url}#repo=${url}`,
    () => page.getByRole('button', { name: 'Index this repo' }).click(),
  ];
  await app.index(url, { ref: 'side' });

  host.intercept = (_, response, body) => isFetch(body) && response.writeHead(500).end();
  source.commit({ 'new.txt': 'new' });
  await page.goto(`${link}&file=src/session.js&lines=12-14`);
  await index();
  await expect(viewerOf(page).getByRole('alert')).toContainText('HTTP 500');
  host.intercept = undefined;
  await viewerOf(page).getByRole('button', { name: 'Retry' }).click();
  await expect(chosen(page)).toContainText('function signCookie');
  await expect(page).toHaveURL(/&ref=main&/);

  await page.goto(`${link}&ref=main&commit=${commit}&log=1&of=src/session.js&range=3`);
  await expect(page.locator('.log .commit-subject')).toHaveText(['Reword', 'first']);

  await page.goto(`${link}&root=test&q=signCookie`);
  await index();
  await expect(page.getByRole('article')).toHaveText([/session\.test\.js/]);
  await expect(page).toHaveURL(/&root=test&/);

  await page.goto(`${link}&ref=gone&commit=${commit}&file=src/session.js&lines=3-6`);
  await index();
  await page.getByRole('button', { name: 'Index the link’s commit' }).click();
  await expect(chosen(page)).toContainText('function signCookie');
});
