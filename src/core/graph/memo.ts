/** Deeper recursion than this would overflow the stack. */
const DEEPEST = 150;

/** A cache for recursive computations. A key that depends on itself, as in `x = x.next`, gets the fallback. */
export class Memo<Key, Answer> {
  readonly #answers = new Map<Key, Answer>();
  readonly #open = new Set<Key>();
  readonly #fallback: Answer;

  constructor(fallback: Answer) {
    this.#fallback = fallback;
  }

  of(key: Key, work: () => Answer): Answer {
    const known = this.#answers.get(key);
    if (known !== undefined) return known;
    if (this.#open.has(key) || this.#open.size > DEEPEST) return this.#fallback;
    this.#open.add(key);
    try {
      const answer = work();
      this.#answers.set(key, answer);
      return answer;
    } finally {
      this.#open.delete(key);
    }
  }
}
