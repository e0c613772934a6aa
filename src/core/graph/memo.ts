/** Longer chains of calls than this would overflow the stack. */
const DEEPEST = 150;

/** Remembers answers to questions that can lead back to themselves, as `x = x.next` does. Such a one gets the fallback. */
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
