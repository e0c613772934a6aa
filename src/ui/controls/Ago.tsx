import { type ReactNode, useEffect, useReducer } from 'react';
import { counted } from '../../core/wording';

function ago(time: number): string {
  const minutes = Math.floor((Date.now() - time) / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 60) return `${minutes} min ago`;
  const days = Math.floor(minutes / 1440);
  if (days < 1) return `${Math.floor(minutes / 60)} h ago`;
  if (days >= 730) return `${Math.floor(days / 365.25)} years ago`;
  return `${days < 60 ? counted(days, 'day') : counted(Math.floor(days / 30.4), 'month')} ago`;
}

export function Ago({ time }: { time: string | number }): ReactNode {
  const [, tick] = useReducer((ticks: number) => ticks + 1, 0);
  useEffect(() => {
    const timer = setInterval(tick, 30_000);
    return () => clearInterval(timer);
  }, []);
  const date = new Date(time);
  return (
    <time dateTime={date.toJSON()} title={date.toLocaleString()}>
      {ago(date.getTime())}
    </time>
  );
}
