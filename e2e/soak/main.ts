import { groupBy } from '../../src/core/collections';
import { STAGES, soak } from './soak';

const words = process.argv.slice(2);
const [faults = 200, seed = 1] = words.filter((word) => word !== 'stages').map(Number);
if (![faults, seed].every(Number.isInteger)) {
  console.error('Usage: npm run soak -- [faults] [seed] [stages]');
  process.exit(2);
}
const rounds = [];
await soak({
  faults,
  seed,
  stages: words.includes('stages') ? STAGES : [],
  onRound(outcome) {
    rounds.push(outcome);
    const { round, change, stage, fault, what, updates, saidLost } = outcome;
    console.log(
      `${round}: ${change}, ${stage ? `in the ${stage} stage, ` : ''}${fault}${what ? ` (${what})` : ''}; updates ${updates.join(', ')}${saidLost ? '; said what it lost' : ''}`,
    );
  },
});
const summary = (all) => ({
  faults: all.length,
  'stopped an update': all.filter(({ updates }) => updates.some((end) => end !== 'ok')).length,
  'said what it lost': all.filter(({ saidLost }) => saidLost).length,
});
console.table(
  Object.fromEntries([...groupBy(rounds, ({ fault }) => fault)].map(([fault, all]) => [fault, summary(all)])),
);
console.log(`Seed ${seed}: after each of ${faults} faults, the next update equalled a fresh build.`);
process.exit();
