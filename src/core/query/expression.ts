/** A query's conditions as a tree of AND, OR and NOT. */
import type { Pattern } from './pattern';
import type { FilterName } from './tokens';

/** A filter with `isInvalid`, such as one with an unknown value, matches nothing. */
export type Condition = { name: FilterName; value: string; isInvalid?: true } | { name: 'text'; pattern: Pattern };
export type Expression =
  Condition | { name: 'and' | 'or'; operands: Expression[] } | { name: 'not'; operand: Expression };

/** Uses three-valued logic, in which undefined means "not known yet". */
export function evaluate(
  expression: Expression,
  test: (condition: Condition) => boolean | undefined,
): boolean | undefined {
  if ('operand' in expression) {
    const inner = evaluate(expression.operand, test);
    return inner === undefined ? undefined : !inner;
  }
  if (!('operands' in expression)) return test(expression);
  const decisive = expression.name === 'or';
  let result: boolean | undefined = !decisive;
  for (const operand of expression.operands) {
    const value = evaluate(operand, test);
    if (value === decisive) return decisive;
    if (value === undefined) result = undefined;
  }
  return result;
}

/** With `sought`, negated conditions are left out. */
export function conditionsIn(expression: Expression, { sought = false } = {}): Condition[] {
  if ('operand' in expression) return sought ? [] : conditionsIn(expression.operand);
  return 'operands' in expression ? expression.operands.flatMap((one) => conditionsIn(one, { sought })) : [expression];
}

export function join(name: 'and' | 'or', given: readonly Expression[]): Expression {
  const operands = given.flatMap((one) => ('operands' in one && one.name === name ? one.operands : [one]));
  return operands.length === 1 ? operands[0] : { name, operands };
}

/**
 * Keeps an invalid condition from widening a search. It matches nothing, so its negation, as in `-is:tset`, would
 * match everything. In the result, the negation matches nothing either.
 */
export function failClosed(
  expression: Expression,
  isUnusable: (condition: Condition) => boolean,
  isNegated = false,
): Expression {
  if ('operand' in expression) return negate(failClosed(expression.operand, isUnusable, !isNegated));
  if ('operands' in expression)
    return { ...expression, operands: expression.operands.map((one) => failClosed(one, isUnusable, isNegated)) };
  return isNegated && isUnusable(expression) ? negate(expression) : expression;
}

export const isInvalid = (condition: Condition): boolean => 'isInvalid' in condition;

export function negate(operand: Expression): Expression {
  return 'operand' in operand ? operand.operand : { name: 'not', operand };
}
