/** All fields share one dictionary, told apart by a prefix that no term contains. */
export const FIELD = {
  body: '',
  /** The terms of the names that a chunk defines. */
  names: '#',
  /** Those names whole. The count is 2 for a type, else 1. */
  symbols: '=',
  /** Likewise for fields and their kin, which `symbol:` finds and ranking does not favour. */
  minorSymbols: '.',
} as const;
