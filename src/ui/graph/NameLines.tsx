import type { ReactNode } from 'react';
import { tidemark } from '../../client/page-api';
import { escapeRegex } from '../../core/query/pattern';
import { filterText } from '../../core/query/tokens';
import { counted, grouped } from '../../core/wording';
import type { Hit, Place, Repo } from '../../engine/api';
import { useLoaded } from '../controls/hooks';
import { Paged } from '../controls/Paged';
import { ViewLink } from '../controls/ViewLink';
import { versionOf } from '../files/indexed-file';
import { scopeText } from '../history/links';
import { PlaceLink } from './PlaceLink';
import { Progress } from './Progress';

const LISTED = 300;

/** Lists every line with a name that has no indexed definition, such as a local variable or a library's function. */
export function NameLines({ repo, name: { name, path } }: { repo: Repo; name: Place }): ReactNode {
  const word = `/${escapeRegex(name).replace(/^(?=\w)|(?<=\w)$/g, '\\b')}/ case:yes`;
  const inFile = filterText('path', `^${path}$`);
  const loaded = useLoaded(
    async (signal) => {
      const ask = (filter: string) => tidemark.search(`${word} ${filter}`, { repoId: repo.id, limit: LISTED, signal });
      const [here, elsewhere] = await Promise.all([ask(inFile), ask(`-${inFile}`)]);
      const notes = elsewhere.notes.filter(({ kind }) => kind === 'left-out' || kind === 'too-slow');
      return {
        groups: { 'In this file': here, 'In other files': elsewhere },
        notices: notes.map(({ message }) => message),
      };
    },
    [word, inFile, versionOf(repo)],
  );
  const row = ({ path, startLine: line, text }: Hit): ReactNode => (
    <li key={`${line} ${path}`}>
      <PlaceLink repoId={repo.id} place={{ name, kind: 'line', path, line, text: text.trim() }} badge="" />
    </li>
  );
  return (
    <>
      <p className="dim">No definition of it is in the index. These lines have the same name.</p>
      <Progress loaded={loaded} />
      {Object.entries(loaded.value?.groups ?? {}).map(([title, { hits, total, hasMore }]) => (
        <section key={title} aria-label={title}>
          <h4>
            {title} <span className="dim">{grouped(total?.lines ?? 0) + (total?.isCapped ? '+' : '')}</span>
          </h4>
          <Paged items={hits}>{row}</Paged>
          {hasMore && (
            <ViewLink className="link" to={{ q: scopeText(repo) + word }}>
              Only the first {counted(hits.length, 'line')} are listed. Search for all
            </ViewLink>
          )}
        </section>
      ))}
    </>
  );
}
