import { GitCommitHorizontal, Lock, Sparkles } from 'lucide-react';
import type { ReactNode } from 'react';
import { AddRemoteForm } from '../repos/AddRemoteForm';
import './welcome.css';

export function Welcome(): ReactNode {
  return (
    <main className="welcome">
      <h1>Code search that knows how fresh it is</h1>
      <p className="lead">
        Paste a git URL or open a folder. It is indexed in this tab, and your code stays in this browser.
      </p>
      <AddRemoteForm />
      <ul className="promises">
        <li>
          <Sparkles size={16} />
          <strong>Ask in your own words</strong>
          Search by meaning or by name, ranked as you type.
        </li>
        <li>
          <GitCommitHorizontal size={16} />
          <strong>See what you are missing</strong>
          Every repo shows how many commits its index is behind.
        </li>
        <li>
          <Lock size={16} />
          <strong>Nothing to sign up for</strong>
          No server, account or key. The model runs here too.
        </li>
      </ul>
    </main>
  );
}
