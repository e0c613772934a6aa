/** The two pages that the server renders itself. They load nothing, since even the app's files need the token. */
import type { ReactNode } from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
import { sum } from '../core/collections';
import { compareText } from '../core/paths';
import { isLoginRefused } from '../core/source/token';
import { counted, duration, grouped, revisionName, shortCommit } from '../core/wording';
import TEXT_STYLE from '../text/text.css?raw';
import type { Health, RepoStatus } from './status';

const STYLE = `
:root { color-scheme: light dark; font: 14px/1.5 system-ui, sans-serif; color: light-dark(#1a222b, #dde3ea); background: light-dark(#fff, #12161b) }
body { margin: 0 auto; padding: 24px 16px; max-width: 1200px }
h1 { font-size: 20px; margin: 0 }
a { color: light-dark(#0b6e75, #56c7cf) }
header { display: flex; flex-wrap: wrap; gap: 8px 16px; align-items: baseline }
header h1 { flex: 1 }
input, button { font: inherit; padding: 6px 12px; border: 1px solid light-dark(#c3cbd3, #3b4552); border-radius: 6px; background: none; color: inherit }
button { cursor: pointer }
.sign-in { display: grid; gap: 10px; max-width: 340px; margin: 15vh auto }
.sign-in button { background: light-dark(#0b6e75, #56c7cf); color: light-dark(#fff, #06282b); border: 0 }
.scroll { overflow-x: auto }
table { border-collapse: collapse; width: 100% }
th, td { text-align: left; vertical-align: top; padding: 6px 16px 6px 0; border-bottom: 1px solid light-dark(#dde2e7, #29313b); white-space: nowrap }
td:last-child { white-space: normal; min-width: 240px; overflow-wrap: anywhere }
.figure { text-align: right; font-variant-numeric: tabular-nums }
.dim { color: light-dark(#57626e, #97a3b0) }
.good { color: light-dark(#17693a, #6fd396) }
.warn { color: light-dark(#7d5200, #eebb55) }
.bad { color: light-dark(#ad2323, #ff928a) }
p.bad { margin: 8px 0; padding: 8px 12px; border-radius: 6px; background: light-dark(#fdeceb, #351918); overflow-wrap: anywhere }
@media (max-width: 720px) {
  thead, .figure, td:empty { display: none }
  tr { display: flex; flex-wrap: wrap; gap: 0 12px; padding: 8px 0; border-bottom: 1px solid light-dark(#dde2e7, #29313b) }
  td { padding: 0; border: 0; white-space: normal; overflow-wrap: anywhere }
  td:first-child, td:last-child { flex-basis: 100% }
}`;

function page(title: string, body: ReactNode): string {
  return `<!doctype html>${renderToStaticMarkup(
    <html lang="en">
      <head>
        <meta charSet="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <link rel="icon" href="data:," />
        <title>{`${title} · Tidemark`}</title>
        <style>{TEXT_STYLE + STYLE}</style>
      </head>
      <body>
        <main>{body}</main>
      </body>
    </html>,
  )}`;
}

/** The form has no action, so it posts to the current URL, and the view in the URL's fragment is preserved. */
export function signInPage(alert: string | undefined): string {
  return page(
    'Sign in',
    <form className="sign-in" method="post">
      <h1>Sign in to Tidemark</h1>
      <label htmlFor="token">Your team’s access token</label>
      {/* biome-ignore lint/a11y/noAutofocus: it is the page's only field */}
      <input id="token" name="token" type="password" autoComplete="current-password" required autoFocus />
      {alert && (
        <p className="bad" role="alert">
          {alert}
        </p>
      )}
      <button type="submit">Sign in</button>
      <span className="dim">Whoever runs this server has it. This browser then stays signed in for 30 days.</span>
    </form>,
  );
}

/** What needs attention comes first. */
export function statusPage({ store, problems }: Health, repos: readonly RepoStatus[]): string {
  const urgency = ({ error, verdict }: RepoStatus): number => (error ? 2 : Number(verdict !== 'current'));
  const inOrder = repos.toSorted((a, b) => urgency(b) - urgency(a) || compareText(a.name, b.name));
  const current = repos.filter(({ verdict }) => verdict === 'current').length;
  return page(
    'Status',
    <>
      <header>
        <h1>Tidemark status</h1>
        <a href="/">Search</a>
        <a href="/status">Refresh</a>
        <a href="/metrics">Metrics</a>
        <form method="post" action="/sign-out">
          <button type="submit">Sign out</button>
        </form>
      </header>
      <p className="dim">
        {grouped(current)} of {counted(repos.length, 'repo')} up to date,{' '}
        {grouped(repos.filter(({ error }) => error).length)} failing.{' '}
        {counted(sum(repos.map(({ chunks }) => chunks)), 'chunk')}, searched{' '}
        {store === 'milvus' ? 'through Milvus' : 'in the embedded store'}.
      </p>
      {problems.map((problem) => (
        <p key={problem} className="bad" role="alert">
          {problem}
        </p>
      ))}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <section className="scroll" aria-label="Repos" tabIndex={0}>
        <table>
          <thead>
            <tr>
              <th>Repo</th>
              <th>Ref</th>
              <th>Freshness</th>
              <th>Checked</th>
              <th>Indexed commit</th>
              <th className="figure">Files</th>
              <th>Last error</th>
            </tr>
          </thead>
          <tbody>
            {inOrder.map((repo) => (
              <Row key={repo.id ?? `${repo.url} ${repo.ref}`} repo={repo} />
            ))}
          </tbody>
        </table>
      </section>
    </>,
  );
}

function Row({ repo }: { repo: RepoStatus }): ReactNode {
  const { id, name, url, ref, verdict, label, build, checkedAt, commit, files, error } = repo;
  return (
    <tr>
      <td title={url}>{id && commit ? <a href={`/#in=${id}`}>{name}</a> : name}</td>
      <td>{ref && revisionName(ref)}</td>
      <td className={verdict === 'current' ? 'good' : 'warn'}>
        {label}
        {build && <span className="dim">, {build === 'running' ? 'building' : 'in the queue'}</span>}
      </td>
      <td>
        {checkedAt && <time dateTime={checkedAt}>{duration((Date.now() - Date.parse(checkedAt)) / 1000)} ago</time>}
      </td>
      <td>{commit && <code>{shortCommit(commit)}</code>}</td>
      <td className="figure">{commit && grouped(files)}</td>
      <td className="bad">
        {error?.message}
        {isLoginRefused(error ?? undefined) && (
          <span className="dim"> The server takes its git tokens from its environment when it starts.</span>
        )}
      </td>
    </tr>
  );
}
