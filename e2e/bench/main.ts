import { existsSync } from 'node:fs';
import { cpus } from 'node:os';
import { benchFolder, benchLargePack } from './folder';
import { benchFreshness } from './freshness';
import { benchIndexFile } from './index-file';
import { benchPage } from './page';
import { benchRemote } from './remote';
import { benchSemble } from './semble';
import { movableCopy, openSession, report } from './session';

const PARTS = {
  remote: benchRemote,
  freshness: benchFreshness,
  page: benchPage,
  'index-file': benchIndexFile,
  folder: benchFolder,
  pack: benchLargePack,
  semble: benchSemble,
};

const [gitDir, ...chosen] = process.argv.slice(2);
if (!gitDir || !existsSync(gitDir) || !chosen.every((part) => part in PARTS)) {
  console.error(`Usage: npm run bench -- <git dir> [${Object.keys(PARTS).join('] [')}]`);
  process.exit(2);
}

report('machine', `${cpus().length} cores, ${cpus()[0].model}`);
for (const part of chosen.length > 0 ? chosen : ['remote']) {
  if (part === 'semble') {
    console.log('\nsemble');
    benchSemble(movableCopy(gitDir));
    continue;
  }
  const session = await openSession();
  console.log(`\n${part} (Chromium ${session.context.browser().version()})`);
  await PARTS[part](session, movableCopy(gitDir)).finally(session.close);
}
