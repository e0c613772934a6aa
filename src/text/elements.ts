/** Marks up control characters and right-to-left runs. No character is dropped, so copying gives the real text. */
import { createElement, type ReactNode } from 'react';
import { specialParts, type TextPart } from '../core/bidi';
import { escapeSequence } from '../core/wording';

declare module 'react' {
  namespace JSX {
    interface IntrinsicElements {
      'rtl-text': IntrinsicElements['span'];
    }
  }
}

/** One element holds all the parts, so that a flex container still sees one item. text.css styles these tags. */
const WHOLE_TAG = 'user-text';

function markupOf({ kind, text }: TextPart): [tag: string, attributes: Record<string, string>] {
  return kind === 'control' ? ['control-character', { 'data-escape': escapeSequence(text) }] : ['rtl-text', {}];
}

export function reactText(text: string, key?: string): ReactNode {
  const children = specialParts(text)?.map((part) =>
    part.kind === 'ordinary' ? part.text : createElement(...markupOf(part), part.text),
  );
  return children ? createElement(WHOLE_TAG, { key }, ...children) : text;
}

/** For the few places that build their DOM without React, such as CodeMirror's gutters. */
export function domText(text: string): Node {
  const parts = specialParts(text);
  if (!parts) return document.createTextNode(text);
  const whole = document.createElement(WHOLE_TAG);
  for (const part of parts) {
    if (part.kind === 'ordinary') whole.append(part.text);
    else {
      const [tag, attributes] = markupOf(part);
      const element = whole.appendChild(document.createElement(tag));
      for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
      element.append(part.text);
    }
  }
  return whole;
}
