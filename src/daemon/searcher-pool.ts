import type { Searcher } from '../engine/search/searcher';
import type { PartCall } from '../service/parts';
import { type Spawn, WorkerLink } from '../threads/worker-link';

interface Member {
  link: WorkerLink<Searcher>;
  calls: number;
}

/** Each searcher holds its own views, so another is started only when all the others are busy. */
export class SearcherPool {
  readonly #size: number;
  readonly #spawn: Spawn;
  readonly #members: Member[] = [];

  constructor(size: number, spawn: Spawn) {
    this.#size = size;
    this.#spawn = spawn;
    this.#add();
  }

  readonly call: PartCall = async (...call) => {
    const ask = ({ link }: Member): Promise<unknown> => link.call((searcher) => searcher.call(...call));
    if (call[1] === 'invalidate') return void (await Promise.all(this.#members.map(ask)));
    const least = this.#members.reduce((best, one) => (one.calls < best.calls ? one : best));
    // A new searcher takes a second to open its views, so it is not worth starting for one waiting call.
    const member = least.calls > 1 && this.#members.length < this.#size ? this.#add() : least;
    member.calls++;
    return ask(member).finally(() => member.calls--);
  };

  close(): void {
    for (const { link } of this.#members) link.close();
  }

  #add(): Member {
    const member = { link: new WorkerLink<Searcher>(this.#spawn), calls: 0 };
    this.#members.push(member);
    return member;
  }
}
