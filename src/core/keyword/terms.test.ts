import { expect, test } from 'vitest';
import { folderAssets } from '../../adapters/node/assets';
import { readWords } from '../query/words';
import { highlighter } from './highlight';
import { identifiersIn, termFinder, termsOf } from './terms';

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

test('the finder of a term finds every English word and identifier that has it', async () => {
  const words = (await (await folderAssets('public').load('model/vocabulary.txt')).text()).match(/^[a-z]+$/gm);
  const identifiers = words.flatMap((word, i) =>
    i % 5 > 0 ? word : [word, `${word}__${words.at(i - 1).toUpperCase()}`],
  );
  const missed = identifiers.filter((one) => termsOf(one).some((term) => !termFinder([term]).test(one)));
  expect([words.length > 20_000, missed]).toEqual([true, []]);
});
