import type { ReactNode } from 'react';

export function Bookmarklet(): ReactNode {
  const script = `javascript:void open(${JSON.stringify(`${location.origin}${location.pathname}#repo=`)}+encodeURIComponent(location.origin+location.pathname))`;
  return (
    <section>
      <h3>Bookmarklet</h3>
      <p className="dim">Drag this to your bookmarks. On a GitHub or GitLab page, it opens that repo here.</p>
      {/* React refuses to write a script URL, so it is set on the element. */}
      <a className="link" href="./" ref={(link) => link?.setAttribute('href', script)}>
        Search in Tidemark
      </a>
    </section>
  );
}
