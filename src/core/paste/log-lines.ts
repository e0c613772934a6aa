/** What loggers put before a message. */

const TIME = String.raw`\d{4}[-/]\d\d[-/]\d\d[ T]\d[\d:.,]*(?:Z| ?[+-]\d\d:?\d\d)?|(?:[A-Z][a-z]{2} +\d+ |[IWEF]\d{4} )?\d\d:\d\d:\d\d[\d.,]*`;
const LEVEL = 'TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|FATAL|CRITICAL|SEVERE';

/** Such as `requests.exceptions.ReadTimeout: ` or `Rack::LimitError (`. */
const QUALIFIED_TYPE = String.raw`^(?:\w{1,60}(?:\.|::|\\)){1,12}[A-Z][a-z]\w*(?:: | \()\S`;

const LOG_LINE = new RegExp(
  [
    String.raw`^\W{0,2}(?:[A-Z], \[)?(?:${TIME})`,
    String.raw`^\W?(?:${LEVEL})\b\W+\w+\W+\w|^\[(?:${LEVEL.toLowerCase()})\]`,
    String.raw`^(?:Uncaught |Unhandled |PHP |npm )?(?:Fatal |Parse |exception\. )?[\w.$:\\]{0,200}(?:[Ee]rror|Exception|[Ww]arning|[Ff]atal|panic)(?: ?\[\w+\]| TS\d+)?: +\S`,
    QUALIFIED_TYPE,
    String.raw`^\S+ \S+ \S+ \[\d\d/\w{3}/\d{4}:`,
    String.raw`^Exception in thread|^\{\s*"|\b(?:level|msg)=["\w]|\x1b\[`,
  ].join('|'),
);
const PREFIX = new RegExp(String.raw`^(?:[\s|:,-]{0,8}(?:${TIME}|(?:${LEVEL})\b|\[[^\]]{0,80}\])){1,8}[\s|:-]*`);

export const isLogLine = (row: string): boolean => LOG_LINE.test(row.trimStart().slice(0, 400));

const EXCEPTION = new RegExp(String.raw`(?:Error|Exception|panic)\w*: |${QUALIFIED_TYPE}`);

/** Whether a row gives an exception's type and message, and is not just logged as an error. */
export const isException = (row: string): boolean => EXCEPTION.test(row.trimStart().slice(0, 400));

export const withoutLogPrefix = (row: string): string => (isLogLine(row) ? row.replace(PREFIX, '') : row);
