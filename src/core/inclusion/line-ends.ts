/** Text is indexed and shown with `\n` alone. Carriage returns are stored separately, for regexes that need them. */

/** Run lengths that alternate between lines without a carriage return and lines with one, starting without. */
export type CrRuns = number[];

/** A lone carriage return ends a line only in a file that has no other line ends, so that lines count as git's do. */
const endsLinesWithCr = (decoded: string): boolean => [-1, decoded.length - 1].includes(decoded.indexOf('\n'));

export function withLineFeeds(decoded: string): string {
  const text = decoded.replaceAll('\r\n', '\n');
  return endsLinesWithCr(decoded) ? text.replaceAll('\r', '\n') : text;
}

export function crRunsOf(decoded: string): CrRuns | undefined {
  if (!decoded.includes('\r')) return undefined;
  const runs = [0];
  for (const [end] of decoded.matchAll(endsLinesWithCr(decoded) ? /\r\n?|\n/g : /\r?\n/g)) {
    const isInCrRun = runs.length % 2 === 0;
    if (end.startsWith('\r') === isInCrRun) runs[runs.length - 1]++;
    else runs.push(1);
  }
  return runs.length > 1 ? runs : undefined;
}

export function withCarriageReturns(text: string, runs: CrRuns | undefined): string {
  if (!runs) return text;
  let [run, left] = [0, runs[0]];
  return text.replaceAll('\n', () => {
    while (left === 0) left = runs[++run];
    left--;
    return run % 2 === 1 ? '\r\n' : '\n';
  });
}
