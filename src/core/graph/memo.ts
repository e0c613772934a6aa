/** Deeper recursion than this would overflow the stack. */
const MAX_DEPTH = 150;

/** A cache for recursive computations. A key that depends on itself, as in `x = x.next`, gets the fallback. */
export class Memo<Key, Answer> {
  readonly #answers = new Map<Key, Answer>();
  readonly #inProgress = new Set<Key>();
  readonly #fallback: Answer;

  constructor(fallback: Answer) {
    this.#fallback = fallback;
  }

  of(key: Key, work: () => Answer): Answer {
    const known = this.#answers.get(key);
    if (known !== undefined) return known;
    if (this.#inProgress.has(key) || this.#inProgress.size > MAX_DEPTH) return this.#fallback;
    this.#inProgress.add(key);
    try {
      const answer = work();
      this.#answers.set(key, answer);
      return answer;
    } finally {
      this.#inProgress.delete(key);
    }
  }
}
