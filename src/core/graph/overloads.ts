/** Chooses among methods of one name, by the number of arguments and then by what is known of their types. */
import { type Binding, type Expression, headOf, type Use } from './scopes';
import { semanticsOf } from './semantics';
import { type Declared, type Found, isOutside, type Value } from './values';

interface TypeInference {
  evaluate(expression: Expression): Value[];
  ancestorsOf(type: Declared): Value[];
}

/** Maps the library types that cannot be extended to the types that they convert to. */
const FINAL_TYPES: Record<string, string[] | undefined> = {
  String: ['string', 'CharSequence'],
  boolean: ['Boolean', 'bool'],
  char: ['Character', 'int', 'long', 'double'],
  int: ['long', 'float', 'double', 'Integer', 'Number', 'Int'],
  long: ['float', 'double', 'Long', 'Number'],
  float: ['double', 'Float', 'Number'],
  double: ['Double', 'Number'],
  Class: ['Type'],
  Array: [],
};
const [EXACT, CONVERTS, POSSIBLE, IMPOSSIBLE] = [3, 2, 1, Number.NEGATIVE_INFINITY];

export function chooseOverloads(
  types: TypeInference,
  use: Use,
  inherited: Found[],
): { found: Found[]; isCertain: boolean } {
  const { args } = use;
  const isOverloaded =
    inherited.length > 1 &&
    semanticsOf(use.scope.file).hasOverloads &&
    inherited.every(({ binding }) => binding.signature);
  if (!isOverloaded) return { found: inherited, isCertain: true };
  // An override hides the method with the same parameters that it inherits.
  const hides = (one: Found, base: Found): boolean =>
    one.receiver?.binding !== base.receiver?.binding && hasSameParameters(one.binding, base.binding);
  const all = inherited.filter((base, i) => !inherited.slice(0, i).some((one) => hides(one, base)));
  const scores = all.map(({ binding: { signature } }) => {
    if (!args || !signature) return 0;
    if (args.length < signature.least || args.length > signature.most) return IMPOSSIBLE;
    const fits = args.map((arg, i) => fitOf(types, arg, signature.parameters[i]));
    return fits.reduce((a, b) => a + b, signature.most === args.length ? 0.5 : 0);
  });
  const best = Math.max(...scores);
  const found = all.filter((_, i) => scores[i] === best);
  const isOneMethod = new Set(found.map(shapeOf)).size === 1;
  const isKnown = (arg: Expression): boolean => types.evaluate(arg).every((value) => nameOf(value) !== '');
  const isClear = scores.every((score) => score === best || score <= best - 1);
  const possible = new Set(all.filter((_, i) => scores[i] > IMPOSSIBLE).map(shapeOf));
  return {
    found,
    isCertain: isOneMethod && best > IMPOSSIBLE && (possible.size === 1 || (isClear && Boolean(args?.every(isKnown)))),
  };
}

/** A type parameter in the base's signature matches any named type in the member's. */
export function hasSameParameters(member: Binding, base: Binding): boolean {
  const [own, wanted] = [member, base].map((binding) => shapeOf({ binding }).split(','));
  return own.length === wanted.length && wanted.every((type, i) => type === own[i] || (type === 'T' && own[i] !== ''));
}

/** Joins the parameters' types as they are written, with every one-letter type parameter as `T`. */
function shapeOf({ binding: { signature } }: Pick<Found, 'binding'>): string {
  return (signature?.parameters ?? [])
    .map((type) => (headOf(type)?.name ?? (type.op === 'library' ? type.name : '')).replace(/^[A-Z]$/, 'T'))
    .join();
}

function nameOf(value: Value | undefined): string {
  if (value?.is === 'declared') return value.binding.role === 'type' ? value.binding.name : '';
  // A library's constant, such as `Color.RED`, is assumed to have the type that declares it.
  if (value?.is === 'module') return /(\w*)(\.[A-Z_\d]{2,})?$/.exec(value.source)?.[1] ?? '';
  return value?.is === 'library' ? value.name : '';
}

function fitOf(types: TypeInference, arg: Expression, parameter: Expression | undefined): number {
  const [[given], [wanted]] = [types.evaluate(arg), parameter ? types.evaluate(parameter) : []];
  const [givenName, wantedName] = [nameOf(given), nameOf(wanted)];
  if (givenName === '' || wantedName === '') return POSSIBLE;
  if (givenName === wantedName) return EXACT;
  if (given.is === 'declared') {
    const ancestors = types.ancestorsOf(given);
    if (ancestors.some((ancestor) => nameOf(ancestor) === wantedName)) return CONVERTS;
    return isOutside(wanted) && !FINAL_TYPES[wantedName] && ancestors.some(isOutside) ? POSSIBLE : IMPOSSIBLE;
  }
  if (
    FINAL_TYPES[givenName]?.includes(wantedName) ||
    (FINAL_TYPES[wantedName]?.includes(givenName) && !FINAL_TYPES[givenName] && givenName !== 'Type')
  )
    return CONVERTS;
  if (FINAL_TYPES[givenName] || FINAL_TYPES[wantedName] || wanted.is === 'declared') return IMPOSSIBLE;
  return givenName.endsWith(wantedName) ? CONVERTS : POSSIBLE;
}
