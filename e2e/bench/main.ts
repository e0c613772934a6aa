import { existsSync } from 'node:fs';
import { cpus } from 'node:os';
import { benchCommand } from './command';
import { benchFirstVisit } from './first-visit';
import { benchFloors } from './floors';
import { benchFolder, benchLargePack, benchSwitches } from './folder';
import { benchFreshness } from './freshness';
import { benchBinaries, benchPacks } from './git';
import { benchHistory } from './history';
import { benchIndexFile } from './index-file';
import { benchFirstIndex, benchKernel, benchTenth, benchTenthInTab } from './kernel';
import { benchPage } from './page';
import { benchRecall } from './recall';
import { benchReferences } from './references';
import { benchRemote } from './remote';
import { benchScale } from './scale';
import { benchSemble } from './semble';
import { movableCopy, openSession, report } from './session';
import { benchCreep, benchManyRepos } from './storage';
import { benchEdits, benchWarmCommand, benchWarmTab } from './warm';

const inBrowser =
  (bench) =>
  async ([gitDir]) => {
    const session = await openSession();
    report('Chromium', session.context.browser().version());
    await bench(session, movableCopy(gitDir)).finally(session.close);
  };
const PARTS = {
  remote: inBrowser(benchRemote),
  semble: ([gitDir]) => benchSemble(movableCopy(gitDir)),
  command: ([gitDir]) => benchCommand(movableCopy(gitDir)),
  'first-visit': ([gitDir]) => benchFirstVisit(movableCopy(gitDir)),
  floors: inBrowser(benchFloors),
  freshness: inBrowser(benchFreshness),
  history: inBrowser(benchHistory),
  references: inBrowser(benchReferences),
  page: inBrowser(benchPage),
  'index-file': inBrowser(benchIndexFile),
  folder: inBrowser(benchFolder),
  pack: inBrowser(benchLargePack),
  switches: inBrowser(benchSwitches),
  packs: ([gitDir]) => benchPacks(movableCopy(gitDir)),
  binaries: inBrowser(benchBinaries),
  creep: inBrowser(benchCreep),
  'many-repos': inBrowser(benchManyRepos),
  kernel: ([checkout]) => benchKernel(checkout),
  tenth: ([checkout]) => benchTenth(checkout),
  'tenth-in-tab': ([checkout]) => benchTenthInTab(checkout),
  'warm-command': ([checkout]) => benchWarmCommand(checkout),
  'warm-tab': ([checkout]) => benchWarmTab(checkout),
  edits: ([gitDir]) => benchEdits(movableCopy(gitDir)),
  'first-index': inBrowser(benchFirstIndex),
  scale: benchScale,
  recall: benchRecall,
};
const words = process.argv.slice(2);
const [chosen, gitDirs] = [words.filter((word) => word in PARTS), words.filter((word) => !(word in PARTS))];
if (gitDirs.length === 0 || !gitDirs.every(existsSync)) {
  console.error(
    `Usage: npm run bench -- <git dir>... [${Object.keys(PARTS).join('] [')}]\nOnly scale and recall use more than the first git dir.`,
  );
  process.exit(2);
}

report('machine', `${cpus().length} cores, ${cpus()[0].model}`);
for (const part of chosen.length > 0 ? chosen : ['remote']) {
  console.log(`\n${part}`);
  await PARTS[part](gitDirs);
}
