/** What an expression can stand for. It evaluates to a list of these, since a variable can have several types. */
import type { GraphFile } from './links';
import type { Binding } from './scopes';

export interface Declared {
  is: 'declared';
  binding: Binding;
  args: Value[][];
  /** For a method, this is the type on which it was found. Its type arguments apply to the signature. */
  receiver?: Declared;
}

export interface Module {
  is: 'module';
  source: string;
  from: GraphFile;
  /** This is empty for an external module. */
  files: readonly GraphFile[];
  isGuess?: boolean;
  /** The import resolves to no file, but seems to be the repo's own. */
  isLost?: boolean;
}

export interface Library {
  is: 'library';
  name: string;
  args: Value[][];
}

/** An 'opaque' value was returned by a library that was passed one of the repo's values, so it may be that value. */
export type Value = Declared | Module | Library | { is: 'opaque' } | { is: 'unknown' };

/** A declaration that a name resolves to. */
export interface Found {
  binding: Binding;
  /** For a member, this is the type on which it was found. */
  receiver?: Declared;
  /** It was reached through an import that could only be guessed, or is one of several globals. */
  isGuess?: boolean;
}

export const ANYTHING: Value[] = [{ is: 'unknown' }];
export const OPAQUE: Value[] = [{ is: 'opaque' }];
export const FOREIGN: Value[] = [{ is: 'library', name: '', args: [] }];

export const declared = (binding: Binding, receiver?: Declared): Declared => ({
  is: 'declared',
  binding,
  args: [],
  receiver,
});

export function isOutside(value: Value): boolean {
  return value.is === 'library' || (value.is === 'module' && value.files.length === 0 && !value.isLost);
}

/** Tests that the values and all their type arguments are external. */
export function isWhollyOutside(values: readonly Value[]): boolean {
  return values.every((value) => isOutside(value) && (value.is !== 'library' || value.args.every(isWhollyOutside)));
}

/** Puts `args` in place of the type parameters. */
export function substitute(values: Value[], parameters: readonly Binding[] | undefined, args: Value[][]): Value[] {
  if (!parameters || args.length === 0) return values;
  return values.flatMap((value): Value[] => {
    if (value.is !== 'declared' && value.is !== 'library') return [value];
    const given = value.is === 'declared' ? args[parameters.indexOf(value.binding)] : undefined;
    if (given?.length) return given;
    if (value.args.length > 0)
      return [{ ...value, args: value.args.map((inner) => substitute(inner, parameters, args)) }];
    return [value];
  });
}

/** Substitutes the receiver's type arguments into the types of one of its members. */
export function withTypeArgsOf(receiver: Declared | undefined, values: Value[]): Value[] {
  if (!receiver || receiver.args.length === 0) return values;
  return substitute(values, receiver.binding.typeParameters, receiver.args).map((value) =>
    value.is === 'declared' && value.binding.name === '' && !value.receiver ? { ...value, receiver } : value,
  );
}
