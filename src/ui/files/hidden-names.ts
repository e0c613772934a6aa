/** Git's index reveals such a file if it is tracked. An untracked one cannot be detected. */
export const HIDDEN_NAMES =
  'In a folder, Chromium hides some names from every page, such as ~draft.md, aux.js and *.lnk. Those files are not searched here; the tidemark command reads them.';
