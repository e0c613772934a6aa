/** How each family of languages finds a name, and what little must be known of their standard libraries. */
import { familyOf, type Language } from '../languages';
import type { Binding } from './scopes';

export interface Semantics {
  /** Where to look for a name that the file neither declares nor imports. */
  sees: 'nothing' | 'package' | 'everything';
  /** This joins a module's name to a submodule's. */
  separator?: string;
  /** A variable does not hide a type of the same name. */
  hasTypeNames?: boolean;
  /** A variable does not hide a method of the same name. */
  hasMethodNames?: boolean;
  hasOverloads?: boolean;
  /** An object can have members that its class does not declare. */
  isDynamic?: boolean;
  /** Other files can add members to a type, or declare it again to do so. */
  opens?: 'extends' | 'redeclares';
}

const SEMANTICS: Partial<Record<Language, Semantics>> = {
  javascript: { sees: 'nothing', hasTypeNames: true, isDynamic: true },
  python: { sees: 'nothing', separator: '.', isDynamic: true },
  go: { sees: 'package', hasTypeNames: true, opens: 'extends' },
  rust: { sees: 'nothing', separator: '::', hasTypeNames: true, opens: 'extends' },
  java: { sees: 'package', separator: '.', hasTypeNames: true, hasMethodNames: true, hasOverloads: true },
  csharp: { sees: 'package', separator: '.', hasTypeNames: true, hasOverloads: true, opens: 'redeclares' },
  c: { sees: 'everything', hasTypeNames: true, hasOverloads: true, opens: 'redeclares' },
  swift: { sees: 'package', hasTypeNames: true, hasOverloads: true, opens: 'extends' },
  php: { sees: 'package', separator: '\\', hasTypeNames: true, isDynamic: true },
  ruby: { sees: 'everything', isDynamic: true, opens: 'redeclares' },
};
const DEFAULT_SEMANTICS: Semantics = { sees: 'everything', isDynamic: true };

export function semanticsOf({ language }: { language: Language }): Semantics {
  const semantics = SEMANTICS[familyOf(language)] ?? DEFAULT_SEMANTICS;
  // In Kotlin and Scala a variable can be called, so it can hide a method.
  return language === 'kotlin' || language === 'scala' ? { ...semantics, hasMethodNames: false } : semantics;
}

export const isSameLanguageFamily = (a: { language: Language }, b: { language: Language }): boolean =>
  familyOf(a.language) === familyOf(b.language);

const words = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));

/** These types admit any value, so they say nothing about its members. */
export const TOP_TYPES = words('any unknown object Any Object dynamic var auto');

/** Generic types that have the members of their first argument. */
export const TRANSPARENT_TYPES = words(`
  Promise PromiseLike Awaited Partial Required Readonly Omit Pick Exclude Extract NonNullable InstanceType
  Type type ClassVar Final Annotated Awaitable Required NotRequired
  Box Arc Rc Pin Cow Ref RefMut MutexGuard Task ValueTask unique_ptr shared_ptr`);

/** These methods of collections and wrappers return one of the elements. */
export const ELEMENT_METHODS = words(`
  get get_mut getOrDefault pop shift at find findLast first last next poll peek remove setdefault orElse orElseThrow getValue
  unwrap expect unwrap_or unwrap_or_else unwrap_or_default unwrap_unchecked borrow borrow_mut into_inner`);

/** These methods return their receiver, or a value with the same element type. */
export const PASS_THROUGH_METHODS = words(`
  filter slice concat sort toSorted reverse toReversed splice copy entries entrySet iterator stream catch finally
  clone cloned copied to_owned as_ref as_mut as_deref as_slice iter iter_mut into_iter rev take skip ok ok_or ok_or_else map_err lock read write`);

/** These functions return their first argument, or a value with the same element type. */
export const PASS_THROUGH_FUNCTIONS = words(`
  list tuple set sorted reversed iter copy deepcopy append make new from freeze assign resolve requireNonNull pin take replace`);

/** These names are so common in libraries that a use on an untyped receiver cannot be guessed by name. */
export const COMMON_MEMBER_NAMES = words(`
  add append catch clear close concat contains delete entries equals filter find forEach format get has includes indexOf items join keys length map
  match next pop push remove replace set size slice some sort split test then toString trim values write
  clone into iter len unwrap insert to_string as_ref`);

const CONSTRUCTORS = words('constructor __init__ __new__ __construct initialize init');

export function isConstructor({ name, owner, role }: Binding): boolean {
  return owner !== undefined && role === 'function' && (name === owner.name || CONSTRUCTORS.has(name));
}
