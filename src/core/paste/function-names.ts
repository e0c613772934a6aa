/** Reduces a function's name, as a runtime prints it, to the names that its source has. */

export interface FunctionName {
  /** Absent for code at the top of a file, or in a function without a name. */
  name?: string;
  /** Its namespaces and classes, outermost first. */
  qualifiers: string[];
  /** The frame is in a closure within `name`, so its caller does not mention that name. */
  isClosure: boolean;
}

/** The parts of a name that stand for a closure: Go's, Rust's, Python's, PHP's, C++'s and V8's. */
const CLOSURE = /^(?:(?:func|gowrap|deferwrap)?\d+|\{.*|<.*>|operator|MoveNext|invokeSuspend)$/;
const CONSTRUCTOR = /^(?:<init>|c?ctor)$/;

/** Rust's `<Type as Trait>::method` keeps `Type`, and other brackets lose their content. */
function withoutGenerics(printed: string): string {
  let text = printed.replace(/^<&?(?:mut )?([\w:]+)(?:<.*>)?(?: as .*)?>(?=::)/, '$1').replace(/<impl [^>]*>+::/, '');
  for (let depth = 0; depth < 6; depth++) text = text.replace(/(?<=[\w:])<[^<>]*>|(?<=\w)\[[^[\]]*\]|`\d+/g, '');
  return text.replace(/::h[\da-f]{16}$|-fm$/, '');
}

export function functionNameOf(printed: string): FunctionName {
  // C# names a lambda or a state machine `<Method>b__0`, Java `lambda$method$0`, and Ruby `block in method`.
  const generated = /<(\w+)>[a-z]__/.exec(printed) ?? /lambda\$(\w+?)\$\d/.exec(printed);
  const block = /^(?:block|rescue|ensure)(?: \(\d+ levels\))? in /.exec(printed)?.[0] ?? '';
  const own = printed.slice(block.length, generated?.index).replace(/<>c\w*|\(anonymous namespace\)/g, '');
  const parts = withoutGenerics(own)
    .replace(/\{\{.*|\{closure.*/, '{}')
    .split(/::|->|[.#\\/+()*]|(?<=\w)\$/)
    .filter(Boolean);
  if (generated) return { name: generated[1], qualifiers: parts, isClosure: !/>d__/.test(printed) };
  // What V8 and PHP put before these is a type or a namespace, and not the enclosing function.
  if (/(?:<anonymous>|(?<!\{)\{closure(?:\}|:.*))$/.test(printed)) return { qualifiers: [], isClosure: true };
  if (CONSTRUCTOR.test(parts.at(-1) ?? '')) parts[parts.length - 1] = parts.at(-2) ?? '';
  const last = parts.findLastIndex((part) => !CLOSURE.test(part) && !/^(?:lambda|default|_+\d+)$/.test(part));
  const name = /^[\p{L}_$][\p{L}\p{N}_$]*[?!=]?$/u.test(parts[last] ?? '') ? parts[last] : undefined;
  return {
    name,
    qualifiers: parts.slice(0, Math.max(0, last)),
    isClosure: block.startsWith('block') || last < parts.length - 1,
  };
}
