import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../e2e/support/git';
import { parseSettings, readSettings } from './settings';

const ENV = { TIDEMARK_GIT_TOKEN: 'usual', OTHER: 'other' };
const withEntries = (...entries) => `{\n"repos": [\n${entries.join(',\n')}\n]\n}`;
const GOOD = '{ "url": "https://git.example/team/app" }';

test('each entry gets its own token, and the rest has defaults', () => {
  const source = withEntries(
    '{ "url": "https://git.example/team/app", "ref": " main ", "exclude": ["secrets/"] }',
    '// A comment.\n{ "url": "pallets/flask", "tokenVariable": null }',
    '{ "org": "https://gitlab.com/group/inner/", "tokenVariable": "OTHER", "skip": ["old-*"] },',
  );
  expect(parseSettings(source, 'team.json', ENV)).toEqual({
    checkEverySeconds: 300,
    keepRemovedDays: 7,
    repos: [
      { url: 'https://git.example/team/app', ref: 'main', exclude: ['secrets/'], token: 'usual' },
      { url: 'pallets/flask', exclude: [] },
    ],
    orgs: [{ org: 'https://gitlab.com/group/inner', type: 'gitlab', skip: ['old-*'], exclude: [], token: 'other' }],
  });
});

test.each([
  ['', 'line 1: This is not valid JSON'],
  ['[]', 'line 1: The file must hold one object'],
  ['null', 'line 1: The file must hold one object'],
  ['{}', 'line 1: The file must hold one object'],
  ['{ "repos": [],\n"repos": [] }', 'line 2: “repos” is given twice.'],
  ['{ "repos": [],\n"checkEverySeconds": 0 }', 'line 2: “checkEverySeconds” must be a number, 1 or more.'],
  [withEntries(`${GOOD}\n${GOOD}`), 'line 4: This is not valid JSON: comma expected.'],
  [withEntries(GOOD, '"https://git.example/team/lib"'), 'line 4: Each entry of “repos” must be an object'],
  [withEntries(GOOD, '{ "ref": "main" }'), 'line 4: Each entry of “repos” must be an object with a “url”'],
  [withEntries(GOOD, '{\n"uri": "https://git.example/a/b" }'), 'line 5: There is no setting called “uri” here.'],
  [withEntries('{ "url": "https://git.example/a/b",\n"ref": 3 }'), 'line 4: “ref” must be text.'],
  [withEntries('{ "url": "/srv/git/app" }'), 'line 3: “/srv/git/app” is not a git repository URL.'],
  [withEntries('{ "url": "file:///srv/git/app" }'), 'is not a git repository URL.'],
  [withEntries('{ "url": "https://ada:hunter2@git.example/a/b" }'), 'line 3: The address must not hold a login.'],
  [withEntries('{ "org": "https://ada:hunter2@gitlab.com/a" }'), 'line 3: The address must not hold a login.'],
  [withEntries('{ "org": "https://github.com/" }'), 'line 3: “org” must be the address'],
  [withEntries('{ "org": "https://git.example/team" }'), 'line 3: Say what git.example runs'],
  [
    withEntries('{ "url": "a/b", "tokenVariable": "hunter2" }'),
    'line 3: “tokenVariable” must be the name of a variable',
  ],
  [
    withEntries(GOOD, '{ "url": "a/b" }'),
    'line 4: TIDEMARK_GIT_TOKEN would be sent to both git.example and github.com.',
  ],
])('%j is refused with its line, and no secret is repeated', (source, why) => {
  expect(() => parseSettings(source, 'team.json', ENV)).toThrow(why);
  expect(() => parseSettings(source, 'team.json', ENV)).not.toThrow('hunter2');
});

test.each(['utf8', 'utf16le'])('a file in %s with a BOM and CRLF reads like a clean one', async (encoding) => {
  const path = join(tempFolder(), 'team.json');
  writeFileSync(path, `\ufeff${withEntries(GOOD).replaceAll('\n', '\r\n')}`, encoding);
  expect(await readSettings(path, ENV)).toEqual(parseSettings(withEntries(GOOD), path, ENV));
});
