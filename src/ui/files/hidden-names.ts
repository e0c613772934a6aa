/** Git tells of such a file if it is tracked. Nothing tells of an untracked one. */
export const HIDDEN_NAMES =
  'In a folder, Chromium hides some names from every page, such as ~draft.md, aux.js and *.lnk. Those files are not searched here; the tidemark command reads them.';
