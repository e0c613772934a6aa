import { createHash, generateKeyPairSync } from 'node:crypto';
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
  'a URL': (pem) => `url = "https://example.com/?key=${encodeURIComponent(pem)}&next=1"`,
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
    for (const file of [pem, `\n${pem}`, `\r\n${pem}`, JSON.stringify({ type: 'service_account', private_key: pem })]) {
      for (const encoded of [btoa(file), btoa(file).replace(/.{76}(?=.)/g, '$&\n  ')]) {
        const yaml = (key) => `cert: ${certificate}\nkey:\n  ${key}\nname: dev`;
        expect(hideKeys(yaml(encoded))).toBe(yaml(encoded.replace(/\S/g, '*')));
      }
    }
  });
});

// These keys are random, and what is hidden depends only on the parts that their formats fix.
test.each([
  ['rsa', { modulusLength: 1024 }, ['pkcs1', 'pkcs8']],
  ['ec', { namedCurve: 'P-256' }, ['sec1', 'pkcs8']],
  ['ec', { namedCurve: 'P-521' }, ['sec1', 'pkcs8']],
  ['ed25519', {}, ['pkcs8']],
])('a key of %s is hidden without its first and last line, and as a JWK', (kind, options, types) => {
  const { privateKey, publicKey } = generateKeyPairSync(kind, options);
  for (const type of types) {
    const body = privateKey.export({ type, format: 'der' }).toString('base64');
    for (const code of [
      (lines) => `k = "${lines.join('')}";`,
      (lines) => `k = "${lines.join('" +\n  "')}";`,
      (lines) => `${lines.join('\n')}\n`,
    ]) {
      const lines = body.match(/.{1,64}/g);
      expect(hideKeys(code(lines))).toBe(code(lines.map((line) => line.replace(/./g, '*'))));
    }
  }
  const [secret, shared] = [privateKey, publicKey].map((key) => key.export({ format: 'jwk' }));
  const hidden = Object.entries(secret).map(([name, value]) => [name, shared[name] ?? value.replace(/./g, '*')]);
  expect(JSON.parse(hideKeys(JSON.stringify(secret, null, 2)))).toEqual(Object.fromEntries(hidden));
  const spki = publicKey.export({ type: 'spki', format: 'pem' });
  expect(hideKeys(spki)).toBe(spki);
});

test('a key’s numbers are hidden as OpenSSL prints them, and in .NET’s XML', () => {
  const printed = (secret) => `Private-Key: (256 bit)\npriv:\n    ${secret}\npub:\n    04:5e:11\n`;
  expect(read(printed('7a:0c:e2')).skip).toEqual(PRIVATE_KEY);
  expect(read(`It printed:\n${printed('7a:0c:e2')}`).text).toBe(`It printed:\n${printed('********')}`);
  const xml = (secret) => `<RSAKeyValue><Exponent>AQAB</Exponent><D>${secret.repeat(44)}</D></RSAKeyValue>`;
  expect(hideKeys(xml('k'))).toBe(xml('*'));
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
