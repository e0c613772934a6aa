/** What an expression can stand for. It evaluates to a list of these, since a variable can have several types. */
import type { GraphFile } from './links';
import type { Binding } from './scopes';

export interface Declared {
  is: 'declared';
  binding: Binding;
  args: Value[][];
  /** What a method was taken from, whose type arguments hold in its signature. */
  receiver?: Declared;
}

export interface Module {
  is: 'module';
  source: string;
  from: GraphFile;
  /** None for one outside the repo. */
  files: readonly GraphFile[];
  isGuess?: boolean;
  /** It has no files, but seems to be the repo's. */
  isLost?: boolean;
}

export interface Library {
  is: 'library';
  name: string;
  args: Value[][];
}

/** 'opaque' came out of a library that was given something of the repo's, and so could be that. */
export type Value = Declared | Module | Library | { is: 'opaque' } | { is: 'unknown' };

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

/** Nothing of the repo's can be in it. */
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

/** As seen on an instance of a generic type. */
export function seenFrom(receiver: Declared | undefined, values: Value[]): Value[] {
  if (!receiver || receiver.args.length === 0) return values;
  return substitute(values, receiver.binding.typeParameters, receiver.args).map((value) =>
    value.is === 'declared' && value.binding.name === '' && !value.receiver ? { ...value, receiver } : value,
  );
}
