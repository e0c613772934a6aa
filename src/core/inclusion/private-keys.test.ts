import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { readContent } from './content';
import { hideKeys } from './private-keys';
import { PRIVATE_KEY } from './skip-reason';

/** A fixed stream of bytes, so that each form has the same lines in every run. */
function pemOf(label, bytes, { width = 64, headers = '' } = {}) {
  const body = createHash('shake256', { outputLength: bytes }).update(label).digest('base64');
  return `-----BEGIN ${label}-----\n${headers}${body.replace(new RegExp(`.{1,${width}}`, 'g'), '$&\n')}-----END ${label}-----\n`;
}
const KEYS = {
  'PKCS #1': pemOf('RSA PRIVATE KEY', 1192),
  'PKCS #8': pemOf('PRIVATE KEY', 48),
  'SEC 1': pemOf('EC PRIVATE KEY', 121),
  OpenSSH: pemOf('OPENSSH PRIVATE KEY', 235, { width: 70 }),
  encrypted: pemOf('DSA PRIVATE KEY', 464, {
    headers: 'Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0F1E2D3C4B5A69788796A5B4C3D2E1F0\n\n',
  }),
};
const linesOf = (pem) => pem.trimEnd().split('\n');
const bodyOf = (pem) => linesOf(pem).filter((line) => /^[\w+/=]+$/.test(line));
const read = (text, encoding = 'utf8') => readContent(Buffer.from(text, encoding), 'other');

const PASTED = {
  'a raw string': (pem) => `const key = \`${pem}\`;`,
  'an indented YAML block': (pem) => `key: |\n${pem.replace(/^/gm, '  ')}`,
  JSON: (pem) => JSON.stringify({ private_key: pem }),
  'JSON with escaped slashes': (pem) => JSON.stringify({ key: pem }).replaceAll('/', '\\/').replaceAll('=', '\\u003d'),
  'joined strings': (pem) =>
    `key = ${linesOf(pem)
      .map((line) => `"${line}\\n"`)
      .join(' +\n      ')};`,
  'byte strings': (pem) =>
    `key = (\n${linesOf(pem)
      .map((line) => `    b'${line}\\r\\n'`)
      .join('\n')}\n)`,
  'a builder’s calls': (pem) =>
    linesOf(pem)
      .map((line) => `pem.append("${line}").append(System.lineSeparator());`)
      .join('\n'),
  comments: (pem) => pem.replace(/^(?=.)/gm, '// '),
  'one line': (pem) => `KEY="${linesOf(pem).join(' ')}"`,
};

describe.each(Object.entries(KEYS))('a key in %s form', (_, pem) => {
  test('is left out as a file, however that is saved', () => {
    const certificate = '-----BEGIN CERTIFICATE-----\nMIIB\n-----END CERTIFICATE-----\n';
    const saved = [pem, pem.replaceAll('\n', '\r\n'), `\ufeff${pem}`, `\n# staging\n${pem}`, certificate + pem];
    for (const text of saved) expect(read(text).skip).toEqual(PRIVATE_KEY);
    expect(read(`\ufeff${pem}`, 'utf16le').skip).toEqual(PRIVATE_KEY);
  });

  test.each(Object.entries(PASTED))('is hidden in %s, and the code around it stays', (_, paste) => {
    const code = `function before() {}\n${paste(pem)}\nfunction after() {}\n`;
    const { text } = read(code);
    const pieces = bodyOf(pem).flatMap((line) => line.match(/[A-Za-z\d]{6}/g) ?? []);
    expect(pieces.filter((piece) => text.includes(piece))).toEqual([]);
    expect([...text].filter((char, i) => char !== code[i] && char !== '*')).toEqual([]);
    expect(text).toMatch(/^function before.*BEGIN.*END.*\nfunction after\(\) {}\n$/s);
    for (const word of code.match(/append|lineSeparator|private_key/g) ?? []) expect(text).toContain(word);
    expect(hideKeys(text)).toBe(text);
  });

  test('is hidden when its end is cut off, or when it is in base64 beside a certificate', () => {
    const [first] = bodyOf(pem);
    expect(hideKeys(`x = "${pem.slice(0, pem.indexOf(first))}${first}";\nreturn x;`)).toMatch(/\*{64}";\nreturn x;$/);
    const certificate = btoa(`-----BEGIN CERTIFICATE-----\n${first}`);
    expect(hideKeys(`cert: ${certificate}\nkey: ${btoa(pem)}\nname: dev`)).toBe(
      `cert: ${certificate}\nkey: ${'*'.repeat(btoa(pem).length)}\nname: dev`,
    );
  });
});

test('the keys of PuTTY, age and PGP are known too', () => {
  const [line] = bodyOf(KEYS['PKCS #8']);
  const age = `AGE-SECRET-KEY-1${'Q7X'.repeat(20).slice(0, 58)}`;
  const pgp = `-----BEGIN PGP PRIVATE KEY BLOCK-----\nVersion: 2\n\n${line}\n=Ab3c\n-----END PGP PRIVATE KEY BLOCK-----`;
  const putty = `PuTTY-User-Key-File-3: ssh-ed25519\nPrivate-Lines: 1\n${line}\n`;
  for (const key of [putty, `# created: today\n${age}\n`, pgp]) {
    expect(read(key).skip).toEqual(PRIVATE_KEY);
    expect(read(`key = """${key}"""`).text).not.toMatch(
      new RegExp(`${line.slice(30, 38).replace(/\W/g, '.')}|Q7X|Ab3c`),
    );
  }
});

test.each([
  'const [BEGIN, KIND, END] = ["-----BEGIN PRIVATE KEY-----", "RSA", "-----END PRIVATE KEY-----"];',
  'pem = "-----BEGIN PRIVATE KEY-----\\n" + base64EncodedKeyWithBreaks + "\\n-----END PRIVATE KEY-----"',
  'pem = f"-----BEGIN PRIVATE KEY-----\\n{body}\\n-----END PRIVATE KEY-----"',
  'A key starts with -----BEGIN PRIVATE KEY----- and ends with -----END PRIVATE KEY-----.',
  'if (text.startsWith("-----BEGIN RSA PRIVATE KEY-----"))\n  return convertTraditionalKeyToTheNewerContainerFormat(text);',
  `-----BEGIN PUBLIC KEY-----\n${'MCow'.repeat(16)}\n-----END PUBLIC KEY-----`,
])('what only speaks of keys stays whole: %s', (code) => expect(read(code).text).toBe(code));
