import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { renderToStaticMarkup } from 'react-dom/server';
import { expect, test } from 'vitest';
import { displayText, specialParts } from '../core/bidi';
import { printable } from '../core/wording';
import { jsx, jsxs } from './jsx-runtime';

test.each([
  ['דוד כהן, 3 days ago', '[דוד כהן], 3 days ago'],
  ['Remove דוד?', 'Remove [דוד]?'],
  ['גרסה 2.1', '[גרסה 2.1]'],
  ['// שלום (עולם) של צה"ל', '// [שלום (עולם) של צה"ל]'],
  ['תיקייה/קובץ.txt:12', '[תיקייה]/[קובץ].txt:12'],
  ['f("א", "ب")', 'f("[א]", "[ب]")'],
  ['می\u200cخواهم\u200f x', '[می\u200cخواهم\u200f] x'],
  ['\u200f1 - 2\u200f', '<\u200f>1 - 2<\u200f>'],
  ['a\u202eb\r\n\tc\u2029', 'a<\u202e>b\r\n\tc<\u2029>'],
])('%j has the parts %j', (text, expected) => {
  const brackets = { ordinary: ['', ''], 'right-to-left': '[]', control: '<>' };
  expect(
    specialParts(text)
      .map(({ kind, text }) => brackets[kind][0] + text + brackets[kind][1])
      .join(''),
  ).toBe(expected);
});

test('the parts of a text add up to it, and each character that the command spells out is spelled out', () => {
  const unit = fc.constantFrom(...'aא ب1,."()/\t\x1b\x85\u200f\u202a\u202e\u2066\u2069\u2029😀');
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 30 }), (text) => {
      expect(
        specialParts(text)
          ?.map((part) => part.text)
          .join('') ?? text,
      ).toBe(text);
      expect(printable(displayText(text))).toBe(displayText(text));
    }),
    { seed: 1 },
  );
});

const Label = ({ text }) => text;

test('a new component needs to do nothing for its text to be safe', () => {
  const name = 'a\u202eb';
  const shown = '<user-text>a<control-character data-escape="\\u202e">\u202e</control-character>b</user-text>';
  const children = [name, [[name]], jsx(Label, { text: name }), jsx('option', { value: name, children: name })];
  expect(renderToStaticMarkup(jsxs('div', { title: name, children }))).toBe(
    `<div title="a\\u202eb">${shown.repeat(3)}<option value="${name}">a\\u202eb</option></div>`,
  );
});

test('no view writes text to the page without JSX or domText', () => {
  const bypass =
    /\b(textContent|innerText|innerHTML)\s*(=[^=]|[:,}])|createTextNode|insertAdjacent|dangerouslySet|(?<!document\.)\bcreateElement\(/;
  const files = ['ui', 'chrome', 'vscode/view', 'team'].flatMap((layer) =>
    readdirSync(join('src', layer), { recursive: true }).map((file) => join('src', layer, file)),
  );
  const views = files.filter((file) => /(?<!\.test)\.tsx?$/.test(file));
  expect(views.length).toBeGreaterThan(100);
  expect(views.filter((file) => bypass.test(readFileSync(file, 'utf8')))).toEqual([]);
});
