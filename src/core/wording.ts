export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count.toLocaleString('en')} ${count === 1 ? noun : plural}`;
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

/** With the date too, unless it is today. */
export function clockTime(time: string): string {
  const isToday = new Date(time).toDateString() === new Date().toDateString();
  const day = isToday ? {} : ({ day: 'numeric', month: 'short' } as const);
  return new Date(time).toLocaleString('en-GB', { ...day, hour: '2-digit', minute: '2-digit' });
}

export function failedUpdate(
  build: { status: string; startedAt: string } | null | undefined,
  builtAt: string,
): string | undefined {
  if (build?.status !== 'failed') return undefined;
  return `Update failed at ${clockTime(build.startedAt)}; results are from the build of ${clockTime(builtAt)}.`;
}

export function duration(seconds: number): string {
  if (seconds < 90) return counted(Math.ceil(seconds), 'second');
  return seconds < 5400 ? counted(Math.round(seconds / 60), 'minute') : counted(Math.round(seconds / 3600), 'hour');
}
