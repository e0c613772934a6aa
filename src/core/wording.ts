/** As `toLocaleString` writes a whole number. Its first call takes a quarter of a warm command's time. */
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

/** A ref as it is, and a commit's id shortened. */
export function revisionName(revision: string): string {
  return revision.replace(/^[0-9a-f]{40}/, shortCommit);
}

/** With the date too, unless it is today. */
export function clockTime(time: string): string {
  const isToday = new Date(time).toDateString() === new Date().toDateString();
  const day = isToday ? {} : ({ day: 'numeric', month: 'short' } as const);
  return new Date(time).toLocaleString('en-GB', { ...day, hour: '2-digit', minute: '2-digit' });
}

export function failedUpdate(startedAt: string, builtAt: string): string {
  return `Update failed at ${clockTime(startedAt)}; results are from the build of ${clockTime(builtAt)}.`;
}

/** A few words for how an index stands to its source. Undefined if nothing is known to differ. */
export function staleness(
  gap: Record<'commitsAhead' | 'commitsBehind' | 'changedFiles', number | null>,
): string | undefined {
  const { commitsAhead: ahead, commitsBehind: behind, changedFiles } = gap;
  if (ahead) return behind ? `${grouped(behind)} behind, ${grouped(ahead)} ahead` : `${counted(ahead, 'commit')} ahead`;
  if (behind) return `${counted(behind, 'commit')} behind`;
  return changedFiles ? `${counted(changedFiles, 'file')} changed` : undefined;
}

export function duration(seconds: number): string {
  if (seconds < 90) return counted(Math.ceil(seconds), 'second');
  return seconds < 5400 ? counted(Math.round(seconds / 60), 'minute') : counted(Math.round(seconds / 3600), 'hour');
}

/** A host's own words, to follow a sentence of ours: on one line, short, and without control characters. */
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

/** `src` for `src (2)`, as `unusedName` and browsers' downloads number a name. */
export const unnumbered = (name: string): string => name.replace(/ \(\d+\)$/, '');

/** A regex's source for the characters that would move the cursor, end the line or turn the text round. */
export const CONTROL_CHARACTER = String.raw`(?!\t)[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]`;
const CONTROL_CHARACTERS = new RegExp(CONTROL_CHARACTER, 'gu');

/** As a string literal would write the character. */
export function escapeSequence(character: string): string {
  const code = character.charCodeAt(0).toString(16);
  return character === '\n' ? '\\n' : code.length > 2 ? `\\u${code.padStart(4, '0')}` : `\\x${code.padStart(2, '0')}`;
}

/** For a terminal or an agent: control characters are spelled out. */
export function printable(text: string): string {
  return text.replace(CONTROL_CHARACTERS, escapeSequence);
}

/** `folders` were not entered, so their files cannot be counted. */
export function matchCount({ files, folders }: { files: number; folders: number }): string {
  const parts = [files && counted(files, 'file'), folders && `${counted(folders, 'folder')} not read`];
  return parts.filter(Boolean).join(' and ') || 'no file';
}

/** Empty for a certain edge of the graph. */
export function doubtAbout({ resolved, isImporter }: { resolved?: boolean; isImporter?: boolean }): string {
  return isImporter ? 'imports its file' : resolved === false ? 'likely' : '';
}

/** A long line is cut around `at`, with marks. */
export function cutAround(line: string, at = 0, longest = 200): string {
  const from = line.length > longest && at > longest / 2 ? at - longest / 4 : 0;
  return `${from > 0 ? '…' : ''}${line.slice(from, from + longest)}${line.length > from + longest ? '…' : ''}`;
}

/** In UTC, as a query writes it. */
export function dayOf(seconds: number): string {
  return new Date(seconds * 1000).toJSON()?.slice(0, 10) ?? 'an unknown day';
}

export function whereItStops({ commit, reason }: { commit: { id: string; time: number }; reason: string }): string {
  return `The history stops at ${shortCommit(commit.id)} (${dayOf(commit.time)}), because ${reason}.`;
}

export const listed = (items: readonly string[]): string => new Intl.ListFormat('en-GB').format(items);
