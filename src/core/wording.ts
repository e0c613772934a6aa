/** Adds thousands separators. The first call of `toLocaleString` would take a quarter of a warm command's time. */
export function grouped(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${grouped(count)} ${count === 1 ? noun : plural}`;
}

export function byteSize(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  if (bytes < 2 ** 20) return `${Math.round(bytes / 1024)} KB`;
  const [size, unit] = bytes < 2 ** 30 ? [bytes / 2 ** 20, 'MB'] : [bytes / 2 ** 30, 'GB'];
  return `${Number(size.toFixed(1))} ${unit}`;
}

export function shortCommit(commit: string): string {
  return commit.slice(0, 7);
}

/** Shortens a commit id, and leaves a ref unchanged. */
export function revisionName(revision: string): string {
  return revision.replace(/^[0-9a-f]{40}/, shortCommit);
}

/** The date is included unless it is today. */
export function clockTime(time: string): string {
  const isToday = new Date(time).toDateString() === new Date().toDateString();
  const day = isToday ? {} : ({ day: 'numeric', month: 'short' } as const);
  return new Date(time).toLocaleString('en-GB', { ...day, hour: '2-digit', minute: '2-digit' });
}

export function failedUpdate(startedAt: string, builtAt: string): string {
  return `Update failed at ${clockTime(startedAt)}; results are from the build of ${clockTime(builtAt)}.`;
}

export function duration(seconds: number): string {
  if (seconds < 90) return counted(Math.ceil(seconds), 'second');
  return seconds < 5400 ? counted(Math.round(seconds / 60), 'minute') : counted(Math.round(seconds / 3600), 'hour');
}

/** Quotes a host's error text, to append to a message: on one line, truncated, and without control characters. */
export function quotedReason(text: string): string {
  const reason = text.replace(/[\p{C}\s]+/gu, ' ').trim();
  return reason && ` It said: “${reason.length > 400 ? `${reason.slice(0, 400)}…` : reason}”`;
}

/** `src`, then `src (2)`, and so on. */
export function unusedName(name: string, taken: readonly string[]): string {
  for (let nth = 1; ; nth++) {
    const numbered = nth === 1 ? name : `${name} (${nth})`;
    if (!taken.includes(numbered)) return numbered;
  }
}

/** Turns `src (2)` into `src`, undoing the numbering of `unusedName` and of browsers' downloads. */
export const unnumbered = (name: string): string => name.replace(/ \(\d+\)$/, '');

/** This regex source matches the characters that move the cursor, end the line or change the text's direction. */
export const CONTROL_CHARACTER = String.raw`(?!\t)[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]`;
const CONTROL_CHARACTERS = new RegExp(CONTROL_CHARACTER, 'gu');

/** Escapes the character as a string literal would. */
export function escapeSequence(character: string): string {
  const code = character.charCodeAt(0).toString(16);
  return character === '\n' ? '\\n' : code.length > 2 ? `\\u${code.padStart(4, '0')}` : `\\x${code.padStart(2, '0')}`;
}

/** Escapes control characters, for output to a terminal or an agent. */
export function printable(text: string): string {
  return text.replace(CONTROL_CHARACTERS, escapeSequence);
}

/** `folders` counts those that were not scanned, so their files are unknown. */
export function matchCount({ files, folders }: { files: number; folders: number }): string {
  const parts = [files && counted(files, 'file'), folders && `${counted(folders, 'folder')} not read`];
  return parts.filter(Boolean).join(' and ') || 'no file';
}

/** Labels an uncertain edge of the graph. A certain edge gets ''. */
export function uncertaintyLabel({ resolved, isImporter }: { resolved?: boolean; isImporter?: boolean }): string {
  return isImporter ? 'imports its file' : resolved === false ? 'likely' : '';
}

/** Truncates a long line around the offset `at`, with an ellipsis at each cut. */
export function cutAround(line: string, at = 0, longest = 200): string {
  const from = line.length > longest && at > longest / 2 ? at - longest / 4 : 0;
  return `${from > 0 ? '…' : ''}${line.slice(from, from + longest)}${line.length > from + longest ? '…' : ''}`;
}

/** Formats the day in UTC as YYYY-MM-DD, the form that queries use. */
export function dayOf(seconds: number): string {
  return new Date(seconds * 1000).toJSON()?.slice(0, 10) ?? 'an unknown day';
}

export function historyBoundaryNotice({
  commit,
  reason,
}: {
  commit: { id: string; time: number };
  reason: string;
}): string {
  return `The history stops at ${shortCommit(commit.id)} (${dayOf(commit.time)}), because ${reason}.`;
}

export const listed = (items: readonly string[]): string => new Intl.ListFormat('en-GB').format(items);

/** What a hit that a pasted text leads to directly is marked with. */
export const ORIGIN_LABELS = { message: 'writes the message', use: 'uses that string', frame: 'innermost frame' };

/** An estimate, so it is rounded up to a step. */
export function timeLeft(seconds: number): string {
  return seconds > 55 ? `about ${Math.round(seconds / 60)} min left` : `about ${5 * Math.ceil(seconds / 5)} s left`;
}
