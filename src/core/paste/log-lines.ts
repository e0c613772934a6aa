/** What loggers put before a message. */

const TIME = String.raw`\d{4}[-/]\d\d[-/]\d\d[ T]\d[\d:.,]*(?:Z| ?[+-]\d\d:?\d\d)?|(?:[A-Z][a-z]{2} +\d+ |[IWEF]\d{4} )?\d\d:\d\d:\d\d[\d.,]*`;
const LEVEL = 'TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|FATAL|CRITICAL|SEVERE';

const LOG_LINE = new RegExp(
  [
    String.raw`^\W{0,2}(?:[A-Z], \[)?(?:${TIME})`,
    String.raw`^\W?(?:${LEVEL})\b\W+\w+\W+\w|^\[(?:${LEVEL.toLowerCase()})\]`,
    String.raw`^(?:Uncaught |Unhandled |PHP |npm )?(?:Fatal |Parse |exception\. )?[\w.$:\\]{0,200}(?:[Ee]rror|Exception|[Ww]arning|[Ff]atal|panic)(?: ?\[\w+\]| TS\d+)?: +\S`,
    String.raw`^Exception in thread|^\{\s*"|\b(?:level|msg)=["\w]|\x1b\[`,
  ].join('|'),
);
const PREFIX = new RegExp(String.raw`^(?:[\s|:,-]{0,8}(?:${TIME}|(?:${LEVEL})\b|\[[^\]]{0,80}\])){1,8}[\s|:-]*`);

export const isLogLine = (row: string): boolean => LOG_LINE.test(row.trimStart().slice(0, 400));

export const withoutLogPrefix = (row: string): string => (isLogLine(row) ? row.replace(PREFIX, '') : row);
