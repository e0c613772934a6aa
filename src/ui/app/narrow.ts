/** Where one pane fills the screen. */
export const narrow: MediaQueryList = matchMedia('(width < 860px)');
