import { execFileSync } from 'node:child_process';
import { assets } from '../support/engine';
import { runGit, tempFolder } from '../support/git';
import { mineQueries, reportTimes } from './queries';
import { report } from './session';

/** The fastest native peer, on the same files and queries. It starts from a checkout, so it pays for no clone. */
export function benchSemble(source) {
  const folder = tempFolder('checkout');
  runGit(folder, ['clone', '-q', '--shared', source.dir, '.']);
  const { seconds, files, chunks, times } = JSON.parse(
    execFileSync(
      process.env.SEMBLE_PYTHON ?? 'python3',
      ['e2e/bench/peer.py', folder, assets.pathOf('model/tokenizer.json')],
      {
        input: JSON.stringify(mineQueries(source)),
        env: { ...process.env, XDG_CACHE_HOME: tempFolder('cache'), HF_HUB_OFFLINE: '1' },
        encoding: 'utf8',
      },
    ),
  );
  report('files / chunks', `${files} / ${chunks}`);
  report('from a folder to searchable', seconds, 's');
  for (const [label, each] of Object.entries(times)) reportTimes(label, each);
}
