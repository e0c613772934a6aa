/** All fields share one dictionary, told apart by a prefix that no term contains. */
export const FIELD = {
  body: '',
  /** The terms of the names that a chunk defines. */
  names: '#',
  /** The defined names, unsplit. The stored count is 2 for a type, and otherwise 1. */
  symbols: '=',
  /** The same for fields, variants and variables, which `symbol:` finds but ranking does not favour. */
  minorSymbols: '.',
} as const;
