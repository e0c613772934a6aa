import { firstWhere } from '../collections';

/** Line arithmetic over a text. Rows count from 0, offsets are UTF-16 units. */
export class Lines {
  readonly text: string;
  readonly count: number;
  readonly #starts: number[] = [0];

  constructor(text: string) {
    this.text = text;
    for (let at = text.indexOf('\n'); at !== -1; at = text.indexOf('\n', at + 1)) this.#starts.push(at + 1);
    if (!text.endsWith('\n')) this.#starts.push(text.length + 1);
    this.count = this.#starts.length - 1;
  }

  start(row: number): number {
    return this.#starts[row];
  }

  /** The offset excludes the line break. */
  end(row: number): number {
    return this.#starts[row + 1] - 1;
  }

  /** The offset after a text's last line break is at the start of row `count`. */
  positionOf(offset: number): { row: number; column: number } {
    const starts = this.#starts;
    const row = firstWhere(starts.length, (next) => starts[next] > offset) - 1;
    return { row, column: offset - starts[row] };
  }

  /** Counts the characters of rows `first` to `last`, with the line breaks between them. */
  size(first: number, last: number): number {
    return this.end(last) - this.start(first);
  }

  row(row: number): string {
    return this.text.slice(this.start(row), this.end(row));
  }

  isBlank(row: number): boolean {
    return this.row(row).trim() === '';
  }
}
