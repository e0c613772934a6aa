import type { Searcher } from '../engine/search/searcher';
import type { PartCall } from '../service/parts';
import { type Spawn, WorkerLink } from '../threads/worker-link';

/** While one call waits for a model or for the store, another can run. More would only slow each other down. */
const CALLS_PER_SEARCHER = 2;
/** A call that takes longer than this goes on beside the later ones, and no longer keeps them waiting. */
const TURN_MS = 250;
/** Each searcher has its own views, so all must get these. */
const FOR_ALL = ['invalidate', 'prepare'];

interface Member {
  link: WorkerLink<Searcher>;
  calls: number;
  /** How many of those are within their turn. */
  turns: number;
}

/** Gives calls to the searchers' threads in the order in which they come. */
export class SearcherPool {
  readonly #members: Member[];
  readonly #waiting: ((member: Member) => void)[] = [];

  constructor(size: number, spawn: Spawn) {
    this.#members = Array.from({ length: size }, () => ({ link: new WorkerLink(spawn), calls: 0, turns: 0 }));
  }

  readonly call: PartCall = async (...call) => {
    const ask = ({ link }: Member): Promise<unknown> => link.call((searcher) => searcher.call(...call));
    if (FOR_ALL.includes(call[1])) return void (await Promise.all(this.#members.map(ask)));
    const member = await new Promise<Member>((resolve) => {
      this.#waiting.push(resolve);
      this.#startNext();
    });
    let isInTurn = true;
    const endTurn = (): void => {
      member.turns -= Number(isInTurn);
      isInTurn = false;
      this.#startNext();
    };
    const timer = setTimeout(endTurn, TURN_MS);
    return ask(member).finally(() => {
      clearTimeout(timer);
      member.calls--;
      endTurn();
    });
  };

  close(): void {
    for (const { link } of this.#members) link.close();
  }

  #startNext(): void {
    const free = this.#members.filter(({ turns }) => turns < CALLS_PER_SEARCHER);
    const [member] = free.sort((a, b) => a.calls - b.calls);
    if (!member || this.#waiting.length === 0) return;
    member.calls++;
    member.turns++;
    this.#waiting.shift()?.(member);
  }
}
