import type { ReactNode } from 'react';
import { Observable } from '../../client/observable';
import { useObserved } from '../controls/hooks';

const SHOWN_MS = 2500;
const message = new Observable('');
let timer: ReturnType<typeof setTimeout> | undefined;

export function toast(words: string): void {
  message.set(words);
  clearTimeout(timer);
  timer = setTimeout(() => message.set(''), SHOWN_MS);
}

export function copyText(what: string, text: string): void {
  // The clipboard API is missing when a team's server uses plain HTTP.
  (navigator.clipboard?.writeText(text) ?? Promise.reject()).then(
    () => toast(`Copied ${what}`),
    () => toast('The browser did not allow copying'),
  );
}

export function Toast(): ReactNode {
  return (
    <p className="toast" role="status">
      {useObserved(message)}
    </p>
  );
}
