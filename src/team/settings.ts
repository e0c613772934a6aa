/** The file that lists a team's repos. docs/team.md describes it. */
import { readFile } from 'node:fs/promises';
import {
  findNodeAtLocation,
  getNodeValue,
  type JSONPath,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import * as v from 'valibot';
import { TidemarkError, toFailure } from '../core/errors';
import { decodeText } from '../core/inclusion/content';
import { parseRemoteAddress } from '../core/source/remote-address';

const DEFAULT_TOKEN = 'TIDEMARK_GIT_TOKEN';
const MOST_BYTES = 8 * 2 ** 20;
const HOST_TYPES = ['github', 'gitlab', 'gitea'] as const;
export type HostType = (typeof HOST_TYPES)[number];
const KNOWN_HOSTS: Record<string, HostType | undefined> = {
  'github.com': 'github',
  'gitlab.com': 'gitlab',
  'gitea.com': 'gitea',
  'codeberg.org': 'gitea',
};

export interface RepoEntry {
  url: string;
  ref?: string;
  exclude: string[];
  token?: string;
}

export interface OrgEntry extends Omit<RepoEntry, 'url' | 'ref'> {
  /** The organisation's URL, without a trailing slash. */
  org: string;
  type: HostType;
  /** Globs for the repos to leave out, matched against their paths within the organisation. */
  skip: string[];
}

export interface TeamSettings {
  repos: RepoEntry[];
  orgs: OrgEntry[];
  checkEverySeconds: number;
  /** How long the index of a repo that is no longer served is kept. */
  keepRemovedDays: number;
}

const text = (name: string) =>
  v.pipe(v.string(`“${name}” must be text.`), v.trim(), v.nonEmpty(`“${name}” must not be empty.`));
const texts = (name: string) => v.optional(v.array(text(name), `“${name}” must be a list of texts.`), []);
const SHARED = { exclude: texts('exclude'), tokenVariable: v.nullish(text('tokenVariable')) };
const NO_ENTRY = 'Each entry of “repos” must be an object with a “url” or an “org”.';
const REPO = v.strictObject({ url: text('url'), ref: v.optional(text('ref')), ...SHARED }, NO_ENTRY);
const ORG = v.strictObject({
  org: text('org'),
  type: v.optional(v.picklist(HOST_TYPES, `“type” must be one of ${HOST_TYPES.join(', ')}.`)),
  skip: texts('skip'),
  ...SHARED,
});
const SECONDS = '“checkEverySeconds” must be a number, 1 or more.';
const DAYS = '“keepRemovedDays” must be a number, 0 or more.';
const FILE = v.strictObject(
  {
    repos: v.array(
      v.lazy((entry) => (entry instanceof Object && 'org' in entry ? ORG : REPO)),
      '“repos” must be a list.',
    ),
    checkEverySeconds: v.optional(v.pipe(v.number(SECONDS), v.finite(SECONDS), v.minValue(1, SECONDS)), 300),
    keepRemovedDays: v.optional(v.pipe(v.number(DAYS), v.finite(DAYS), v.minValue(0, DAYS)), 7),
  },
  'The file must hold one object, with a list called “repos”.',
);

type Entry = v.InferOutput<typeof FILE>['repos'][number];
type Refuse = (place: JSONPath | number, why: string) => never;

export async function readSettings(path: string, env: NodeJS.ProcessEnv): Promise<TeamSettings> {
  const bytes = await readFile(path).catch(({ code }) => {
    throw new TidemarkError('bad-argument', `${path} cannot be read (${code}).`);
  });
  if (bytes.length > MOST_BYTES) throw new TidemarkError('too-large', `${path} is over the limit of 8 MB.`);
  return parseSettings(decodeText(bytes), path, env);
}

export function parseSettings(source: string, name: string, env: NodeJS.ProcessEnv): TeamSettings {
  const errors: ParseError[] = [];
  const tree = parseTree(source, errors, { allowTrailingComma: true }) as Node;
  const refuse: Refuse = (place, why) => {
    const offset = typeof place === 'number' ? place : offsetOf(tree, place);
    throw new TidemarkError('bad-argument', `${name}, line ${source.slice(0, offset).split('\n').length}: ${why}`);
  };
  for (const { offset, error } of errors)
    refuse(
      offset,
      `This is not valid JSON: ${printParseErrorCode(error)
        .replace(/\B[A-Z]/g, ' $&')
        .toLowerCase()}.`,
    );
  refuseRepeatedKeys(tree, refuse);
  const { success, output, issues } = v.safeParse(FILE, JSON.parse(JSON.stringify(getNodeValue(tree))));
  if (!success) {
    // A misspelt key is reported as both unknown and missing, and "unknown" is the more helpful message.
    const unknown = issues.find(({ expected }) => expected === 'never');
    const path = (unknown ?? issues[0]).path?.map(({ key }) => key as string | number) ?? [];
    return refuse(
      path,
      unknown && !Array.isArray(unknown.path?.at(-1)?.input)
        ? `There is no setting called “${path.at(-1)}” here.`
        : issues[0].message,
    );
  }
  const settings: TeamSettings = { ...output, repos: [], orgs: [] };
  const hostsOfDefaultToken = new Set<string>();
  for (const [i, entry] of output.repos.entries()) {
    const refuseKey = (key: string, why: string): never => refuse(['repos', i, key], why);
    const { host, href } = addressIn(entry, refuseKey);
    const { tokenVariable, exclude } = entry;
    const token = tokenVariable === null ? undefined : env[tokenVariable ?? DEFAULT_TOKEN]?.trim() || undefined;
    if (tokenVariable && !token)
      refuseKey(
        'tokenVariable',
        '“tokenVariable” must be the name of a variable that is set in the server’s environment.',
      );
    if (token && tokenVariable === undefined && hostsOfDefaultToken.add(host).size > 1)
      refuseKey(
        'tokenVariable',
        `${DEFAULT_TOKEN} would be sent to both ${[...hostsOfDefaultToken].join(' and ')}. Give this entry a “tokenVariable”, or null for no token.`,
      );
    if ('url' in entry) {
      settings.repos.push({ url: entry.url, ref: entry.ref, exclude, token });
      continue;
    }
    const type =
      entry.type ??
      KNOWN_HOSTS[host] ??
      refuseKey('org', `Say what ${host} runs, with a “type”: ${HOST_TYPES.join(', ')}.`);
    settings.orgs.push({ org: href.replace(/\/+$/, ''), type, skip: entry.skip, exclude, token });
  }
  return settings;
}

function addressIn(entry: Entry, refuseKey: (key: string, why: string) => never): URL {
  const refuseLogin = (key: string): never =>
    refuseKey(
      key,
      `The address must not hold a login. Put the token in ${DEFAULT_TOKEN}, or in a variable that “tokenVariable” names.`,
    );
  if ('org' in entry) {
    const url =
      /^https?:\/\/[^/]+\/[^/?#][^?#]*$/.test(entry.org) && URL.canParse(entry.org) ? new URL(entry.org) : undefined;
    if (!url)
      return refuseKey('org', '“org” must be the address of an organisation’s page, such as https://github.com/NAME.');
    return url.username || url.password ? refuseLogin('org') : url;
  }
  let address: ReturnType<typeof parseRemoteAddress>;
  try {
    address = parseRemoteAddress(entry.url);
  } catch (error) {
    return refuseKey('url', `${toFailure(error).message} A whole organisation goes under “org”.`);
  }
  return address.token || address.user ? refuseLogin('url') : new URL(address.url);
}

/** JSON keeps only the last of repeated keys, which could silently drop a whole list of repos. */
function refuseRepeatedKeys({ type, children = [] }: Node, refuse: Refuse): void {
  const seen = new Set<string>();
  for (const child of children) {
    const key = type === 'object' ? child.children?.[0].value : undefined;
    if (key !== undefined && seen.size === seen.add(key).size) refuse(child.offset, `“${key}” is given twice.`);
    refuseRepeatedKeys(child, refuse);
  }
}

/** Returns the offset of the node at `path`, or of its nearest ancestor if it is missing. */
function offsetOf(tree: Node, path: JSONPath): number {
  return findNodeAtLocation(tree, path)?.offset ?? offsetOf(tree, path.slice(0, -1));
}
