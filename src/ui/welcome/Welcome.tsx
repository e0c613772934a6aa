import { Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { isInSidePanel, isOnDaemon, isOnTeam } from '../../client/host';
import { tidemark } from '../../client/page-api';
import { navigate } from '../../client/view';
import { useAction } from '../controls/hooks';
import { Problem } from '../controls/Problem';
import { AddRemoteForm } from '../repos/AddRemoteForm';
import { LostRepos } from './LostRepos';
import { SAMPLE_QUESTIONS } from './sample';
import './welcome.css';

export function Welcome(): ReactNode {
  const sample = useAction(async (q: string) => {
    await tidemark.addSample();
    navigate({ q });
  });
  if (isOnTeam)
    return (
      <main className="welcome">
        <h1>No repo is indexed yet</h1>
        <p className="lead">
          The repos that this server’s settings list appear here as their builds begin.{' '}
          <a className="link" href="status">
            Its status page
          </a>{' '}
          shows any that cannot be reached.
        </p>
      </main>
    );
  return (
    <main className="welcome">
      <h1>Code search that knows how fresh it is</h1>
      <p className="lead">
        {isOnDaemon
          ? 'Your code is indexed on this machine, where the tidemark command and your agents share the index.'
          : `Your code is indexed in this ${isInSidePanel ? 'panel' : 'tab'} and stays in this browser. No server, account or key.`}
      </p>
      <LostRepos />
      <AddRemoteForm />
      <section className="sample" aria-label="Sample">
        <div className="row">
          <button type="button" disabled={sample.pending} onClick={() => sample.run('')}>
            <Play size={14} /> Try the sample
          </button>
          <span className="dim">Tidemark’s first release. Or start with a question:</span>
        </div>
        <div className="row">
          {SAMPLE_QUESTIONS.map((question) => (
            <button
              key={question}
              type="button"
              className="badge"
              disabled={sample.pending}
              onClick={() => sample.run(question)}
            >
              {question}
            </button>
          ))}
        </div>
        <Problem message={sample.failure?.message} />
      </section>
    </main>
  );
}
