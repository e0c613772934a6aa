/** The ways in which runtimes and compilers print one frame. The first format that fits a row is used. */
import { languageOfPath } from '../languages';

/** What a format has read from a row and its neighbours. */
export interface Printed {
  path?: string;
  line?: string;
  column?: string;
  /** The function that the frame is in. */
  name?: string;
  /** Another name under which the function was called. */
  alias?: string;
  /** The function that the frame calls, where the format gives that. */
  callee?: string;
  parameters?: string;
  /** The frame's line of code. */
  source?: string;
  /** A part of that line. */
  excerpt?: string;
}

export interface FrameFormat {
  kind: 'python' | 'jvm' | 'dotnet' | 'js' | 'ruby' | 'php' | 'native' | 'go' | 'rust' | 'location';
  /** Its named groups are those of `Printed`. */
  pattern: RegExp;
  /** Completes or rejects a match. `near(n)` gives the row n below, and `start` is where the match begins. */
  read?(found: Printed, near: (offset: number) => string, start: number): Printed | undefined;
}

/** Paths are matched by their ends, so one with a space can do without what comes before that. */
const PATH = String.raw`(?<![^\s(['"\x60=<>|,])(?<path>(?:[^\s()'"\x60<>=|,[]|(?<=[/\\:.[])\[|(?<=[/\\])\([\w.-]+\))+?)`;
const LINE_AND_COLUMN = String.raw`:(?<line>\d{1,7})(?::(?<column>\d{1,7}))?`;
const ROWS_OF_CONTEXT = 12;
const pattern = (...parts: string[]): RegExp => new RegExp(parts.join(''), 'u');

/** A host with a port looks like a file with a line. */
function isFile(path = ''): boolean {
  const bare = path.replace(/[?#].*/, '');
  if (/\/\/[^/]*$/.test(bare) || /^[\d.]+$/.test(bare)) return false;
  return languageOfPath(bare.replaceAll('\\', '/')) !== 'other' || /[/\\][^/\\]+\.[a-z]\w*$/i.test(bare);
}

/** Python prints the code on the next row, indented further. Both rows may have a logger's prefix. */
function codeBelow(row: string, start: number): string | undefined {
  const code = row.slice(start);
  const isCode =
    start === 0 ? !/^[\w.]*(?:Error|Exception|Warning|Interrupt|Exit)\b|^Traceback/.test(row) : /^\s/.test(code);
  return isCode && !/File ".*", line \d|\[Previous line|^\s*[~^]+$/.test(row) ? code.trim() || undefined : undefined;
}

/** Finds the row that a tool has marked or numbered among those below. */
function markedBelow(near: (offset: number) => string, mark: RegExp): Printed | undefined {
  for (let offset = 1; offset <= ROWS_OF_CONTEXT; offset++) {
    const found = mark.exec(near(offset))?.groups;
    if (found) return { ...found, source: found.source.trim() };
  }
  return undefined;
}

const ARROW = /^-*> ?\s*(?<line>\d+) (?<source>.*)/;

export const FORMATS: FrameFormat[] = [
  {
    kind: 'python',
    pattern: /File "(?<path>[^"]+)", line (?<line>\d{1,7})(?:,? in (?<name>\S+)(?<source> .+)?)?/,
    // The code is on the frame's own row if the line breaks were lost.
    read: (found, near, start) => ({
      ...found,
      source:
        found.source?.replace(/ [~^]+( .*)?$| [\w.]+(Error|Exception): .*/, '').trim() ?? codeBelow(near(1), start),
    }),
  },
  {
    kind: 'python',
    pattern: /^(?:File )?(?<path>\S+\.py)c?(?::\d+,)? in (?<name>[^\s(]+)\(/,
    read: (found, near) => ({ ...found, ...markedBelow(near, ARROW) }),
  },
  {
    kind: 'python',
    pattern: /^(?<path>\S+\.py):(?<line>\d{1,7}):(?: in (?<name>\S+)| [A-Z]\w+)?$/,
    read(found, near) {
      if (found.name) return { ...found, source: /^\s/.test(near(1)) ? near(1).trim() : undefined };
      // pytest's long style marks the code above the frame, and starts each frame with a rule.
      for (let offset = -1; offset > -40 && !/^_ _ |\.py:\d+:/.test(near(offset)); offset--)
        if (near(offset).startsWith('> ')) return { ...found, source: near(offset).slice(1).trim() };
      return found;
    },
  },
  {
    kind: 'jvm',
    pattern:
      /(?<![^\s/])(?<name>[\w$]+\.[\w$.<>-]+) ?\((?:(?<path>[\w$-]+\.(?:java|kt|scala|groovy|clj))(?::(?<line>\d{1,7}))?|Native Method|Unknown Source(?::\d+)?)\)/,
    read(found) {
      const names = (found.name as string).split('.');
      const file = found.path ?? `${names.at(-2)?.split('$')[0]}.java`;
      return { ...found, path: [...names.slice(0, -2), file].join('/') };
    },
  },
  {
    kind: 'js',
    pattern:
      /\bat (?:async )?(?:new |get |set )?(?<name>[^\s()]+)(?: \[as (?<alias>[^\]]+)\])? \((?:(?<path>.+):(?<line>\d{1,7}):(?<column>\d{1,7})|<anonymous>|native|index \d+|node:\S+)\)/,
  },
  {
    kind: 'dotnet',
    pattern:
      /(?<!\S)(?:at|bei|à|en|em|в|在|場所) (?<name>[A-Z]\w*[.+`][\w.`+<>|$[\],]*) ?\((?<parameters>[^()]*)\)(?:.* (?<path>\S+\.(?:cs|fs|vb|cshtml|razor)):(?:\S+ )?(?<line>\d{1,7}))?/u,
  },
  {
    kind: 'ruby',
    pattern: pattern(PATH, String.raw`:(?<line>\d{1,7}):in [\x60'](?<name>[^']+)'`),
  },
  { kind: 'php', pattern: /#\d+ (?:(?<path>.+\.\w+)\((?<line>\d{1,7})\)|\[internal function\]): (?<callee>[^\s(]+)/ },
  { kind: 'php', pattern: /Uncaught .* in (?<path>\S+\.php):(?<line>\d{1,7})$/ },
  {
    kind: 'native',
    pattern:
      /(?:#\d+ +(?:0x[\da-f]+ in |(?=[a-z_][\w:~]* \())|\b(?:at|by) 0x[\da-f]+: )(?<name>(?:\(anonymous namespace\)|[^\s(])+)(?:.*[ (](?<path>[^\s(]+\.\w+):(?<line>\d{1,7})(?::(?<column>\d{1,7}))?\)?$)?/i,
  },
  {
    kind: 'native',
    pattern:
      /(?<!\S)(?<path>\S+\.\w+):(?<line>\d{1,7}): (?:[^(]* )?(?<name>[\w:~]+)(?:\(.*\).*)?: Assertion [`'](?<excerpt>.+)' failed/,
  },
  { kind: 'go', pattern: /[\s/](?<name>\w+\.[\w.()*]+) \((?<path>\S+\.go):(?<line>\d{1,7})\)/ },
  {
    kind: 'go',
    pattern: pattern(PATH, String.raw`(?<=\.(?:go|s)):(?<line>\d{1,7})(?: \+0x[\da-f]+.*)?$`),
    read(found, near) {
      const name = /(?:^|\s)(\S+)\([^()]*\)$|created by (\S+)|(?:^|\s)([\w./-]+\.[\w.()*]+)$/.exec(near(-1));
      return name ? { ...found, name: (name[1] ?? name[2] ?? name[3]).replace(/^.*\//, '') } : undefined;
    },
  },
  {
    kind: 'rust',
    pattern: /(?<!\S)\d{1,3}: +(?:0x[\da-f]+ - )?(?<name><.+>::\S+|\w+::\S.*|\w+)$/,
    read(found, near) {
      const place = /\bat (?<path>\S.*\.\w+):(?<line>\d{1,7})(?::(?<column>\d{1,7}))?$/.exec(near(1))?.groups;
      return place || found.name?.includes('::') ? { ...found, ...place } : undefined;
    },
  },
  {
    kind: 'js',
    pattern: /(?:\bat (?:async )?|❯ (?:(?<name>\S+) )?)(?<path>\S+):(?<line>\d{1,7}):(?<column>\d{1,7})(?: \{)?$/u,
    read: (found) =>
      /[./]/.test(found.path as string) && !/\.(?:rs|c|h|cc|cpp)$/.test(found.path as string) ? found : undefined,
  },
  {
    kind: 'js',
    pattern:
      /(?<!\S)(?:async\*)?(?<name>[^\s@/]*)[/<]*(?:[^\s@]*<)?@(?<path>[\w-]+:\S+):(?<line>\d{1,7}):(?<column>\d{1,7})$/,
  },
  ...[
    LINE_AND_COLUMN,
    String.raw`(?::\[|\()(?<line>\d{1,7})(?:, ?(?<column>\d{1,7}))?[\])]`,
    String.raw`(?:(?: on|,)? line |#L)(?<line>\d{1,7})`,
  ].map(
    (place): FrameFormat => ({
      kind: 'location',
      pattern: pattern(PATH, String.raw`(?<=[a-zA-Z]\d?|\?\S+)`, place, String.raw`(?!\d)`),
      read(found, near) {
        if (!isFile(found.path)) return undefined;
        // Compilers show the code in a numbered margin, or above a row of carets.
        const numbered = markedBelow(near, new RegExp(String.raw`^[\s>]*${found.line} *[|│] (?<source>.*)`));
        return { ...found, source: /^\s*~*\^[~^]*$/.test(near(2)) ? near(1).trim() : numbered?.source };
      },
    }),
  ),
];
