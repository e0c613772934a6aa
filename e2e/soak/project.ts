import { TestRepo } from '../support/git';
import { functionsFile } from '../support/samples';

/** Each version of a file has one such line of its own, so the lines found tell which snapshot has answered. */
export const STAMPS = '/^.. stamp \\d+$/';

export function seeded(seed) {
  let state = seed;
  const below = (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
  return { below, pick: (choices) => choices[below(choices.length)] };
}

/** A repository that keeps changing, with git as the oracle for what it held. */
export class Project {
  repo = new TestRepo();
  /** The stamps of every state in which the working tree was left. */
  workingStates = new Set();
  #random;
  #paths;
  #stamps = 0;

  constructor(random, paths) {
    this.#paths = paths;
    this.#random = random;
    this.repo.commit(this.#edits(this.#paths));
    this.workingStates.add(this.stampsAt());
  }

  change({ isLarge = false } = {}) {
    const random = this.#random;
    const how = random.pick(['commit', 'commits', 'force-push']);
    const depth = Number(this.repo.git('rev-list', '--count', 'HEAD'));
    if (how === 'force-push') this.repo.git('reset', '-q', '--hard', `HEAD~${random.below(Math.min(depth, 4))}`);
    for (let n = how === 'commits' ? 3 : 1; n > 0; n--) this.repo.commit(this.#edits(random.pick([1, 5, 60])));
    if (isLarge) this.repo.commit(this.#longTexts());
    this.repo.write(this.#edits(random.pick([0, 1, 20])));
    this.workingStates.add(this.stampsAt());
    return how;
  }

  /** Of a commit, or of the working tree. */
  stampsAt(commit = undefined) {
    const lines = this.repo.git('grep', '-Ee', '^.. stamp [0-9]+$', commit ?? '--untracked').split('\n');
    return String(lines.map((line) => line.replace(`${commit}:`, '')).sort());
  }

  /** About 9 MB of new text. Random words keep the files from being small deltas of one another. */
  #longTexts() {
    const line = () => `${Array.from({ length: 9 }, () => `w${this.#random.below(3000).toString(36)}`).join(' ')}\n`;
    const text = () => `// stamp ${++this.#stamps}\n${Array.from({ length: 3600 }, line).join('')}`;
    return Object.fromEntries(Array.from({ length: 60 }, (_, n) => [`notes/part${n}.txt`, text()]));
  }

  #edits(count) {
    const random = this.#random;
    const edit = (_, i) => {
      const n = count === this.#paths ? i : random.below(this.#paths);
      const text = `// stamp ${++this.#stamps}\n${functionsFile(random.pick(['cart', 'order', 'invoice', 'parcel']), 1 + random.below(30))}`;
      return [`src/part${n % 7}/unit${n}.${n % 3 ? 'js' : 'ts'}`, random.below(8) === 0 ? null : text];
    };
    return Object.fromEntries(Array.from({ length: count }, edit));
  }
}
