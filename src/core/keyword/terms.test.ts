import { expect, test } from 'vitest';
import { readWords } from '../query/words';
import { highlighter } from './highlight';
import { identifiersIn, termsOf } from './terms';

test.each([
  ['parseHTTPHeader', 'header', ['Header']],
  ['parseHTTPHeader', 'parsehttpheader', ['parseHTTPHeader']],
  ['PARSE_HTTP_HEADER', 'parseHttpHeader', ['PARSE_HTTP_HEADER']],
  ['signed cookies', 'where is the cookie signing', ['signed', 'cookies']],
  ['listURLs', 'url', ['URLs']],
  ['// 校验JWT用户令牌', '令牌', ['令牌']],
  ['// 校验JWT用户令牌', 'JWT', ['JWT']],
  ['ユーザーを認証する', '認証', ['認証']],
  ['사용자를 확인', '사용자', ['사용자']],
  ['🙂 проверкаТокена', 'токена', ['Токена']],
])('%s is found by %s', (text, query, marked) => {
  const { terms } = readWords(query);
  expect(
    identifiersIn(text)
      .flatMap(termsOf)
      .some((term) => terms.includes(term)),
  ).toBe(true);
  expect(highlighter(terms)(text).map(([start, end]) => text.slice(start, end))).toEqual(marked);
});

test('a query of stop words alone is still searched', () => {
  expect(readWords('for in').terms).toEqual(['for', 'in']);
});
