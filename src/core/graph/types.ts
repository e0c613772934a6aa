/** Infers types locally from annotations, assignments, calls, fields and bases. Everything else is unknown. */
import type { GraphFile } from './links';
import { Memo } from './memo';
import { chooseOverloads } from './overloads';
import { type Binding, type Expression, type FileScopes, headOf, type Signature, type Use } from './scopes';
import {
  ELEMENT_METHODS,
  isSameLanguageFamily,
  PASS_THROUGH_FUNCTIONS,
  PASS_THROUGH_METHODS,
  semanticsOf,
  TOP_TYPES,
  TRANSPARENT_TYPES,
} from './semantics';
import type { GraphSource } from './source';
import {
  ANYTHING,
  type Declared,
  declared,
  FOREIGN,
  type Found,
  isOutside,
  isWhollyOutside,
  type Module,
  OPAQUE,
  substitute,
  type Value,
  withTypeArgsOf,
} from './values';

const MOST_OPTIONS = 24;
const MOST_ALIASES = 6;

type Call = Extract<Expression, { op: 'call' }>;
type Callable = Declared & { binding: { signature: Signature } };

/** Inference and name lookup call each other: finding `a.b` needs the type of `a`, which needs `a` to be found. */
interface NameLookup {
  readonly source: GraphSource;
  fileOf(file: FileScopes): GraphFile;
  find(use: Use): Found[];
  membersOf(value: Value, name: string): Found[];
  extensionsOf(type: Binding): Binding[];
}

export class Types {
  readonly #lookup: NameLookup;
  readonly #values = new Memo<Expression, Value[]>(ANYTHING);

  constructor(lookup: NameLookup) {
    this.#lookup = lookup;
  }

  readonly evaluate = (expression: Expression): Value[] =>
    this.#values.of(expression, () => this.#evaluate(expression).slice(0, MOST_OPTIONS));

  moduleOf(file: FileScopes, source: string): Module {
    const { modules } = this.#lookup.source;
    const from = this.#lookup.fileOf(file);
    const files = modules.resolve(from, source);
    const guessed = files.length > 0 ? [] : modules.guess(from, source);
    if (guessed.length > 0) return { is: 'module', source, from, files: guessed, isGuess: true };
    return { is: 'module', source, from, files, isLost: files.length === 0 && modules.seemsOwn(from, source) };
  }

  /** Returns one list for each base, in declaration order, since a base can evaluate to several types. */
  basesOf(type: Declared): Value[][] {
    return [type.binding, ...this.#lookup.extensionsOf(type.binding)]
      .flatMap(({ bases = [] }) => bases)
      .map((base) => withTypeArgsOf(type, this.evaluate(base)));
  }

  /** The result starts with the type itself. */
  ancestorsOf(type: Declared): Value[] {
    const found = new Map<unknown, Value>([[type.binding, type]]);
    for (const value of found.values())
      for (const base of value.is === 'declared' ? this.basesOf(value).flat() : []) {
        const key = base.is === 'declared' ? base.binding : base;
        if (!found.has(key)) found.set(key, base);
      }
    return [...found.values()];
  }

  #evaluate(expression: Expression): Value[] {
    switch (expression.op) {
      case 'use':
        return this.#named(expression);
      case 'binding':
        return this.#valueOf({ binding: expression.binding });
      case 'module': {
        const module = this.moduleOf(expression.file, expression.source);
        const whole = module.files.length === 1 && this.#lookup.source.scopesOf(module.files[0])?.wholeExport;
        return [module, ...(whole ? this.evaluate(whole) : [])];
      }
      case 'call':
        return this.#call(expression);
      case 'generic':
        return this.#generic(expression.of, expression.args.map(this.evaluate));
      case 'library':
        return [{ is: 'library', name: expression.name, args: expression.args.map(this.evaluate) }];
      case 'element':
      case 'item':
        return this.#elements(this.evaluate(expression.of), expression.op === 'item');
      case 'awaited':
        return this.evaluate(expression.of).flatMap((value) => this.#awaited(value));
      case 'nth':
        return this.#nth(this.evaluate(expression.of), expression.n);
      case 'bases':
        return this.evaluate(expression.of).flatMap((type) =>
          type.is === 'declared' ? this.basesOf(type).flat() : type,
        );
      case 'parameter':
        return this.#parameter(expression.of, expression.n);
      case 'either':
        return expression.options.flatMap(this.evaluate);
      default:
        return ANYTHING;
    }
  }

  #named(use: Use): Value[] {
    const { found } = chooseOverloads(this, use, this.#lookup.find(use));
    if (found.length > 0) return found.flatMap((one) => this.#valueOf(one));
    if (TOP_TYPES.has(use.name) && use.kind === 'type') return ANYTHING;
    const { separator, sees } = semanticsOf(use.scope.file);
    if (use.of) return this.evaluate(use.of).flatMap((value) => this.#absentMember(value, use.name, separator));
    const { language } = use.scope.file;
    // An undeclared name is a built-in in Python and Go. Elsewhere it may be a package, a global or inherited.
    if (language !== 'python' && language !== 'go' && !/^(\p{Lu}|(console|process|document)$)/u.test(use.name)) {
      const module = separator ? [this.moduleOf(use.scope.file, use.name)] : [];
      return language === 'rust' ? module : [...module, ...OPAQUE];
    }
    const isOurs =
      /^\p{Lu}/u.test(use.name) &&
      this.#lookup.source.filesDefining(use.name).some((file) => isSameLanguageFamily(file, use.scope.file));
    return isOurs && sees !== 'nothing' ? ANYTHING : [{ is: 'library', name: use.name, args: [] }];
  }

  #absentMember(value: Value, name: string, separator: string | undefined): Value[] {
    if (value.is === 'module') {
      if (!separator)
        return name === 'default' ? [value] : isOutside(value) ? [{ is: 'library', name, args: [] }] : ANYTHING;
      const source = value.source + (value.source.endsWith('.') ? '' : separator) + name;
      const files = this.#lookup.source.modules.resolve(value.from, source);
      return files.length > 0 || isOutside(value) ? [{ ...value, source, files, isLost: false }] : ANYTHING;
    }
    if (value.is === 'library' && value.name === 'Record') return value.args[1] ?? ANYTHING;
    if (value.is === 'library') return isWhollyOutside([value]) ? FOREIGN : OPAQUE;
    return value.is === 'declared' && this.ancestorsOf(value).some(isOutside)
      ? OPAQUE
      : [value.is === 'opaque' ? value : ANYTHING[0]];
  }

  #valueOf({ binding, receiver }: Found): Value[] {
    const { role, value, signature, isGetter, members, file, name } = binding;
    if (isGetter && signature) return withTypeArgsOf(receiver, this.evaluate(signature.returns));
    if (role !== 'value' && role !== 'alias') return [declared(binding, receiver)];
    const held = value ? withTypeArgsOf(receiver, this.evaluate(value)) : members ? [] : ANYTHING;
    return members || file.extensions.has(name) ? [declared(binding, receiver), ...held] : held;
  }

  #generic(of: Expression, args: Value[][]): Value[] {
    const name = headOf(of)?.name ?? '';
    return this.evaluate(of).flatMap((value): Value[] => {
      if (value.is === 'declared') return [{ ...value, args }];
      if (!isOutside(value)) return [value];
      if (TRANSPARENT_TYPES.has(name)) return args[0] ?? ANYTHING;
      if (name === 'ReturnType') return this.#callables(args[0] ?? []).flatMap((callee) => this.#returned(callee, []));
      const isUnion = name === 'Union' || (name === 'Optional' && headOf(of)?.scope.file.language === 'python');
      return isUnion ? args.flat() : [{ is: 'library', name, args }];
    });
  }

  /** Replaces each type by its alias target or its bases, until `isEnd` accepts it. */
  #unaliased(values: Value[], isEnd: (value: Declared) => boolean, depth = 0): Value[] {
    return values.flatMap((value) =>
      value.is === 'declared' && !isEnd(value) && value.binding.bases?.length && depth < MOST_ALIASES
        ? this.#unaliased(this.basesOf(value).flat(), isEnd, depth + 1)
        : value,
    );
  }

  #callables(values: Value[]): Callable[] {
    const isCallable = (value: Value): value is Callable => value.is === 'declared' && Boolean(value.binding.signature);
    return this.#unaliased(values, isCallable).filter(isCallable);
  }

  #call(call: Call): Value[] {
    const head = call.of.op === 'call' ? undefined : headOf(call.of);
    const found = head ? this.#lookup.find(head).filter(({ binding }) => binding.role !== 'alias') : [];
    const callees = this.evaluate(call.of);
    if (found.some(({ binding }) => binding.role === 'type' || binding.definition?.kind === 'variant')) return callees;
    const callables = this.#callables(callees);
    if (callables.length > 0) return callables.flatMap((callee) => this.#returned(callee, call.args));
    // Calling a variable that holds a class, such as `cls`, gives an instance of that class.
    if (found.length > 0 && head?.scope.file.language === 'python' && !callees.every(isOutside)) return callees;
    return head && found.length === 0
      ? this.#libraryCall(head, call, callees)
      : callees.every(isOutside)
        ? OPAQUE
        : ANYTHING;
  }

  #returned({ binding, receiver, args: written }: Callable, args: readonly Expression[]): Value[] {
    const { signature, typeParameters } = binding;
    const returns = withTypeArgsOf(receiver, this.evaluate(signature.returns));
    if (!typeParameters) return returns;
    const inferred = (parameter: Binding): Value[] => {
      const within = (formal: Value[], actual: Value[]): Value[] =>
        formal.flatMap((value) => {
          if (value.is === 'declared' && value.binding === parameter) return actual;
          const argsOf = (one: Value): Value[][] => ('args' in one ? one.args : []);
          return argsOf(value).flatMap((inner, i) =>
            within(
              inner,
              actual.flatMap((one) => argsOf(one)[i] ?? []),
            ),
          );
        });
      return args.flatMap((arg, i) => {
        const formal = signature.parameters[i] ? this.evaluate(signature.parameters[i]) : [];
        return isWhollyOutside(formal) ? [] : within(formal, this.evaluate(arg));
      });
    };
    if (isWhollyOutside(returns)) return returns;
    return substitute(
      returns,
      typeParameters,
      typeParameters.map((one, i) => written[i] ?? inferred(one)),
    );
  }

  #libraryCall({ name, of, scope }: Use, { args, of: callee }: Call, callees: Value[]): Value[] {
    const receiver = of ? this.evaluate(of) : [];
    const holdsSomething = receiver.some((value) => value.is === 'library' && value.args.length > 0);
    if (name === 'items' && holdsSomething)
      return receiver.map((value) => (value.is === 'library' ? { ...value, name: 'map' } : value));
    if (PASS_THROUGH_METHODS.has(name) && (holdsSomething || (of && /^(clone|to_owned|as_ref|as_mut)$/.test(name))))
      return receiver;
    if (holdsSomething && (ELEMENT_METHODS.has(name) || name === 'values')) {
      const elements = this.#elements(receiver, false);
      if (name === 'values') return [{ is: 'library', name: 'List', args: [elements] }];
      const isOption = scope.file.language === 'rust' && !/^(unwrap|expect|borrow|into)/.test(name);
      return isOption ? [{ is: 'library', name: 'Option', args: [elements] }] : elements;
    }
    if (!callees.every((value) => isOutside(value) || value.is === 'opaque')) return ANYTHING;
    const qualifier = of && headOf(of)?.name;
    const isWrapper = !qualifier || TRANSPARENT_TYPES.has(qualifier) || /^(Objects?|Array|copy|mem)$/.test(qualifier);
    if (PASS_THROUGH_FUNCTIONS.has(name) && isWrapper && args[0]) return this.evaluate(args[0]);
    if (qualifier === 'Object' && name === 'values' && args[0])
      return [{ is: 'library', name: 'Array', args: [this.#elements(this.evaluate(args[0]), false)] }];
    if (name === 'cast' && args[0]) return this.evaluate(args[0]);
    if (/^(Some|Ok)$/.test(name)) return [{ is: 'library', name: 'Option', args: args.map(this.evaluate) }];
    // Generics aside, a Go library can return the repo's types only as interfaces.
    if (scope.file.language === 'go') return FOREIGN;
    // C# capitalises methods too, so a capital letter does not mark a constructor there.
    const isConstructed =
      scope.file.language !== 'csharp' && /^\p{Lu}/u.test(name === 'new' ? (qualifier ?? '') : name);
    if (isConstructed && callee.op === 'generic') return callees;
    const given = [...callees, ...receiver, ...args.flatMap(this.evaluate)];
    if (isConstructed) return [{ is: 'library', name: name === 'new' ? (qualifier ?? '') : name, args: [OPAQUE] }];
    return isWhollyOutside(given) && args.length + receiver.length > 0 ? FOREIGN : OPAQUE;
  }

  #elements(values: Value[], isLooped: boolean): Value[] {
    return this.#unaliased(values, () => false).flatMap((value): Value[] => {
      if (value.is !== 'library') return value.is === 'opaque' ? [value] : isOutside(value) ? OPAQUE : ANYTHING;
      const { name, args } = value;
      if (args.length === 0) return /^(str|string)$/i.test(name) ? [value] : OPAQUE;
      if (/^tuple$/i.test(name)) return args.flat();
      const isMap = args.length === 2 && /map|dict|record/i.test(name);
      // Looping over a Python dict gives its keys.
      if (isMap && isLooped && /(dict|mapping)$/i.test(name)) return args[0];
      return isMap && isLooped ? [{ is: 'library', name: 'tuple', args }] : args[isMap ? 1 : 0];
    });
  }

  /** An `async fn` is taken to return what awaiting it gives. */
  #awaited(value: Value): Value[] {
    if (value.is === 'library' && /Future$/.test(value.name)) return value.args.at(-1) ?? OPAQUE;
    const outputs = value.is === 'declared' ? this.#lookup.membersOf(value, 'Output') : [];
    return outputs.length > 0 ? this.#valueOf(outputs[0]) : [value];
  }

  #nth(values: Value[], n: number): Value[] {
    return values.flatMap((value): Value[] => {
      if (value.is === 'library' && /^tuple$/i.test(value.name)) return value.args[n] ?? ANYTHING;
      const members = value.is === 'declared' ? this.#lookup.membersOf(value, String(n)) : [];
      return members.length > 0 ? members.flatMap((one) => this.#valueOf(one)) : this.#elements([value], false);
    });
  }

  /** Finds the type of a function's nth parameter, which gives a literal or lambda argument its type. */
  #parameter(of: Expression, n: number): Value[] {
    const values = this.evaluate(of);
    const constructors = values.flatMap((value) =>
      value.is === 'declared' && value.binding.role === 'type'
        ? this.#lookup.membersOf(value, 'constructor').flatMap((one) => this.#valueOf(one))
        : [],
    );
    const callables = this.#callables([...values, ...constructors]);
    if (callables.length > 0)
      return callables.flatMap(({ binding: { signature }, receiver }) =>
        withTypeArgsOf(receiver, signature.parameters[n] ? this.evaluate(signature.parameters[n]) : ANYTHING),
      );
    // The callback of a collection's method takes its elements, and `push` takes one.
    const method = of.op === 'parameter' ? of.of : of;
    const receiver = method.op === 'use' && method.of ? this.evaluate(method.of) : [];
    const holders = receiver.filter((value) => value.is === 'library' && value.args.length > 0);
    if (method.op !== 'use') return ANYTHING;
    if (method.name === 'then' && method !== of) return receiver;
    const [pair] = holders.flatMap((value) => (value.is === 'library' && /map/i.test(value.name) ? [value.args] : []));
    // JavaScript gives a map's callback the value first, and other languages the key.
    if (pair && method !== of && !semanticsOf(method.scope.file).isDynamic) return pair[n] ?? ANYTHING;
    const takesElement =
      method === of ? /^(push|unshift|add)$/.test(method.name) : n === 0 || /sort/i.test(method.name);
    const isOfElements = holders.length > 0 && takesElement && !/reduce|fold|_err|or_else/.test(method.name);
    return isOfElements ? this.#elements(holders, false) : ANYTHING;
  }
}
