const DAY_S = 86_400;
const DAYS: Record<string, number> = { d: 1, w: 7, m: 30.44, y: 365.25 };

/** Returns seconds since 1970. A day, month or year means its start in UTC, so a link means the same everywhere. */
export function readDate(typed: string): number | undefined {
  const text = typed.trim().toLowerCase();
  if (text === 'today' || text === 'yesterday')
    return (Math.floor(Date.now() / 1000 / DAY_S) - Number(text === 'yesterday')) * DAY_S;
  const [, count, unit] = /^(\d+)[ .]?(d|w|m|y|days?|weeks?|months?|years?)(?:[ .]ago)?$/.exec(text) ?? [];
  if (unit) return Date.now() / 1000 - Number(count) * DAYS[unit[0]] * DAY_S;
  const [, day, time = ''] = /^(\d{4}(?:-\d\d){0,2})(?:[t ](\d\d:\d\d\S*))?$/.exec(text) ?? [];
  const ms = Date.parse(time ? `${day}T${time.toUpperCase()}${/[z+-]/.test(time) ? '' : 'Z'}` : day);
  // `Date.parse` takes the 30th of February for a day in March.
  return Number.isNaN(ms) || !new Date(Date.parse(day)).toISOString().startsWith(day) ? undefined : ms / 1000;
}
