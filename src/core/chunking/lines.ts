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
