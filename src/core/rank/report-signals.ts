/** The score of a function, for a report or a log, is the weighted sum of these. docs/ranking.md has the method. */
import type { Definition } from '../chunking/outline';
import { groupBy, sum } from '../collections';
import type { Role } from '../inclusion/role';
import { wholeName } from '../keyword/terms';
import { FIELDS, type Field, type Report } from '../paste/report';
import type { CorpusFile } from './corpus';
import type { ByField } from './report-evidence';

/** A whole function, or some rows that are in none. */
export interface Candidate {
  file: CorpusFile;
  definition: Definition | undefined;
  /** Its rows that are not comments, and those of them that have a condition. */
  codeRows: number;
  branches: number;
  /** How well each field of the report matches each part of the candidate. */
  matches: Record<Part, ByField>;
  /** Its best chunk's score in a search for the title alone, less that of the best hit. */
  byTitle: number;
  /** How closely the report names its file, from 0 to 1. */
  namedPath: number;
  /** The place of its innermost frame, and of its file's, among the indexed frames. Infinity if there is none. */
  frame: number;
  fileFrame: number;
  wroteMessage: boolean;
}

export interface ReportFacts extends Pick<Report, 'names'> {
  /** False for a program's output, where the frames are all that there is to go by. */
  isReport: boolean;
  /** The kinds of file that the title asks for. */
  roles: readonly Role[];
  /** The number of candidates that have each whole name. */
  namesakes: ReadonlyMap<string, number>;
}

export interface ReportSignal {
  name: string;
  label: string;
  weight: number;
  /** The values are divided by the highest among the candidates. */
  isRelative?: boolean;
  value(candidate: Candidate, facts: ReportFacts): number;
}

const PARTS = {
  code: 'Its code',
  comments: 'Its comments',
  name: 'Its name',
  container: 'Its class’s name',
  file: 'Its whole file',
  path: 'Its path',
};
type Part = keyof typeof PARTS;

const FIELD_LABELS: Record<Field, string> = { title: 'the title', prose: 'the body', code: 'the code samples' };

const WEIGHTS: Record<Part, ByField> = {
  code: { title: 0.7, prose: 2.2, code: 0.6 },
  comments: { title: 0.4, prose: 0.2, code: 0 },
  name: { title: 0.3, prose: 1, code: 0.6 },
  container: { title: 0, prose: 1.1, code: 0.5 },
  file: { title: 1.3, prose: 0.9, code: 1 },
  path: { title: 0.5, prose: 0.6, code: 0.2 },
};

/** A name that many functions share says little about any of them. */
const named =
  (where: keyof Report['names'], part: 'name' | 'container'): ReportSignal['value'] =>
  ({ definition }, { names, namesakes }) => {
    const name = wholeName(definition?.[part] ?? '');
    return names[where].has(name) ? (part === 'name' ? (namesakes.get(name) ?? 1) ** -0.5 : 1) : 0;
  };

const rolePenalty = (role: Role, label: string, weight: number): ReportSignal => ({
  name: role,
  label,
  weight,
  value: ({ file, definition }, { roles }) =>
    Number((definition?.container === 'tests' ? 'test' : file.role) === role && !roles.includes(role)),
});

export const REPORT_SIGNALS: ReportSignal[] = [
  ...(Object.keys(PARTS) as Part[]).flatMap((part) =>
    FIELDS.filter((field) => WEIGHTS[part][field] !== 0).map(
      (field): ReportSignal => ({
        name: `${part}-${field}`,
        label: `${PARTS[part]}, against ${FIELD_LABELS[field]}`,
        weight: WEIGHTS[part][field],
        isRelative: true,
        value: ({ matches }) => matches[part][field],
      }),
    ),
  ),
  {
    name: 'title-alone',
    label: 'It is a hit for the title alone',
    weight: 1.6,
    value: ({ byTitle }) => Math.max(0, 1 + byTitle / 5),
  },
  { name: 'quoted', label: 'The text quotes its name', weight: 0.9, value: named('quoted', 'name') },
  { name: 'called', label: 'The text calls it', weight: 1.1, value: named('called', 'name') },
  { name: 'class-in-title', label: 'The title names its class', weight: 0.7, value: named('title', 'container') },
  { name: 'class-quoted', label: 'The text quotes its class', weight: 0.7, value: named('quoted', 'container') },
  { name: 'named-path', label: 'The text names its file', weight: 0.3, value: ({ namedPath }) => namedPath },
  { name: 'frame', label: 'It is in the trace', weight: 1.5, value: ({ frame }) => (1 + frame) ** -0.5 },
  {
    name: 'file-frame',
    label: 'Its file is in the trace',
    weight: 0.9,
    value: ({ fileFrame }) => (1 + fileFrame) ** -0.5,
  },
  {
    name: 'message',
    label: 'It writes a message in the text',
    weight: 0.1,
    value: ({ wroteMessage }) => Number(wroteMessage),
  },
  { name: 'length', label: 'Its length', weight: 0.6, value: ({ codeRows }) => Math.log(1 + codeRows) / 4 },
  {
    name: 'branches',
    label: 'It has conditions, where behaviour is decided',
    weight: 0.7,
    value: ({ branches }) => Math.log(1 + branches) / 3,
  },
  {
    name: 'file-size',
    label: 'Its file is large, and so has many matches by chance',
    weight: -2.4,
    value: ({ file }) => Math.log(1 + file.content.doc.chunkCount) / 4,
  },
  {
    name: 'no-function',
    label: 'It is outside any function',
    weight: -1,
    value: ({ definition }) => Number(!definition),
  },
  {
    name: 'only-trace',
    label: 'It is in the trace, and the text is no report',
    weight: 8,
    value: ({ frame }, { isReport }) => (isReport ? 0 : (1 + frame) ** -0.3),
  },
  rolePenalty('test', 'It is a test', -4),
  rolePenalty('example', 'It is an example', -3),
  rolePenalty('generated', 'It is generated or vendored', -3),
  rolePenalty('doc', 'It is documentation', -3),
  rolePenalty('config', 'It is configuration or data', -1.5),
];

export const FILE_SUPPORT = { signal: 'file-support', label: 'Other functions in its file match too' };

/** Scores are log odds, so those of a file's candidates add up to the file's. Its best one gets the difference. */
export function fileSupport(scores: readonly number[], files: readonly unknown[]): number[] {
  const support = scores.map(() => 0);
  for (const own of groupBy(scores.keys(), (i) => files[i]).values()) {
    const best = own.reduce((a, b) => (scores[b] > scores[a] ? b : a));
    support[best] = Math.log(sum(own.map((i) => Math.exp(scores[i] - scores[best]))));
  }
  return support;
}
