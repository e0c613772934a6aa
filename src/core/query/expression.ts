/** A query's conditions as a tree of AND, OR and NOT. */
import type { Pattern } from './pattern';
import type { FilterName } from './tokens';

export type Condition = { name: FilterName; value: string } | { name: 'text'; pattern: Pattern };
export type Expression =
  Condition | { name: 'and' | 'or'; operands: Expression[] } | { name: 'not'; operand: Expression };

/** In three-valued logic: undefined is "not known yet". */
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

/** With `sought`, only those that are not negated. */
export function conditionsIn(expression: Expression, { sought = false } = {}): Condition[] {
  if ('operand' in expression) return sought ? [] : conditionsIn(expression.operand);
  return 'operands' in expression ? expression.operands.flatMap((one) => conditionsIn(one, { sought })) : [expression];
}

export function join(name: 'and' | 'or', given: readonly Expression[]): Expression {
  const operands = given.flatMap((one) => ('operands' in one && one.name === name ? one.operands : [one]));
  return operands.length === 1 ? operands[0] : { name, operands };
}

export function negate(operand: Expression): Expression {
  return 'operand' in operand ? operand.operand : { name: 'not', operand };
}
