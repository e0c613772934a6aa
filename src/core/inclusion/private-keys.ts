/** Recognises private keys by their content, both as whole files and pasted into other text. */

import type { Literals } from '../ngram/trigrams';
import { escapeRegex } from '../query/pattern';
import { hideKeysAfter, stars } from './key-body';

/** Spaces may be escaped as in a URL. */
const PEM_HEADER = /-{4,5} ?BEGIN[A-Z\d %+]{1,40}PRIVATE(?: |%20|\+)KEY(?: BLOCK)? ?-{4,5}/g;
/** Matches the start of a DER key in base64 (PKCS #1, #8 and #12, and SEC 1), or of an OpenSSH key. */
const BARE_KEY =
  /(?<=^|[^A-Za-z\d+/]|\\n)(?=(?:MII..[AQgw]IBA[ADz]|MI[GH].AgE(?:AM|BB)|M[C-H].CAQ(?:EE|Aw)|b3BlbnNzaC1rZXktdjE)[\w+/\\]{24})/g;
/** "PRIVATE KEY" in base64, at each of its three alignments. */
const ENCODED_HEADERS = ['UFJJVkFURSBLRV', 'BSSVZBVEUgS0VZ', 'QUklWQVRFIEtFW'];
const BASE64_LINES = /[A-Za-z\d+/]{40,}(?:\n[ \t]*[A-Za-z\d+/]{40,})*(?:\n[ \t]*[A-Za-z\d+/]+(?==*$))?=*/gm;
const HEX_NUMBERS =
  /(?<=(?:privateExponent|prime[12]|exponent[12]|coefficient|priv):\n)(?:[ \t]+[\da-f]{2}(?::[\da-f]{2})*:?\n)+/g;
const JWK_NUMBERS = /(?<=\b(?:[dkpq]|d[pq]|qi)\\?["']?\s{0,8}:\s{0,8}\\?["'])[\w-]{32,}/g;
const XML_NUMBERS = /(?<=<(?:[DPQ]|D[PQ]|InverseQ)>)[A-Za-z\d+/=]{40,}/g;

const hideMatches = (pattern: RegExp) => (text: string) =>
  text.replace(pattern, (match) => match.replace(/\S+/g, stars));

/** `marks` are a cheap prefilter: a text with none of them has no key in that format. */
const FORMS: { marks: string[]; hide(text: string): string }[] = [
  { marks: ['PRIVATE KEY', 'PRIVATE%20KEY', 'PRIVATE+KEY'], hide: (text) => hideKeysAfter(PEM_HEADER, text) },
  { marks: ['Private-Lines: '], hide: (text) => hideKeysAfter(/Private-Lines: \d+/g, text) },
  {
    // Kubeconfigs and Kubernetes secrets have PEM in base64. A line break can split a header, so each half is a mark.
    marks: ENCODED_HEADERS.flatMap((header) => [header.slice(0, 7), header.slice(7)]),
    hide: (text) =>
      text.replace(BASE64_LINES, (lines) => {
        const joined = lines.replace(/\s/g, '');
        return ENCODED_HEADERS.some((header) => joined.includes(header)) ? lines.replace(/\S+/g, stars) : lines;
      }),
  },
  {
    marks: ['IBAA', 'IBAD', 'IBAz', 'AgEAM', 'AgEBB', 'CAQEE', 'CAQAw', 'b3BlbnNzaC1rZXktdjE'],
    hide: (text) => hideKeysAfter(BARE_KEY, text),
  },
  { marks: ['Private-Key:'], hide: hideMatches(HEX_NUMBERS) },
  { marks: ['kty"', "kty'", 'kty:', 'kty\\'], hide: hideMatches(JWK_NUMBERS) },
  { marks: ['<RSAKeyValue'], hide: hideMatches(XML_NUMBERS) },
  { marks: ['AGE-SECRET-KEY-1'], hide: hideMatches(/(?<=AGE-SECRET-KEY-1)[A-Z\d]{58}/g) },
];

const MARKS = FORMS.flatMap(({ marks }) => marks);
export const KEY_LITERALS: Literals = { any: MARKS };
const ANY_MARK = new RegExp(MARKS.map(escapeRegex).join('|'));

/** `start` is the beginning of the file. Comments and certificates can come before the key. */
export function isKeyFile(start: string): boolean {
  const [first = ''] = start.match(/^(?!#)\S.*/m) ?? [];
  if (/^(PuTTY-User-Key-File-\d|AGE-SECRET-KEY-1[A-Z\d]|(\w+ )?Private-Key:( \(|$))/.test(first)) return true;
  return /^(-{4,5} ?BEGIN |Bag Attributes)/.test(first) && new RegExp(`^${PEM_HEADER.source}`, 'm').test(start);
}

/** Puts an asterisk for each character of a key, so that every line and column stays where it is. */
export function hideKeys(text: string): string {
  if (!ANY_MARK.test(text)) return text;
  return FORMS.reduce((left, { marks, hide }) => (marks.some((mark) => left.includes(mark)) ? hide(left) : left), text);
}
