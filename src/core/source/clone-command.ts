/** The options of `git clone` whose value can stand in the next word. */
const TAKES_A_VALUE =
  /^(-[bocju]|--(branch|revision|depth|origin|config|jobs|upload-pack|template|reference(-if-able)?|separate-git-dir|shallow-since|shallow-exclude|filter|server-option|bundle-uri|ref-format))$/;

/** The address and branch in a pasted `git clone` command. Any other text is taken to be an address. */
export function readCloneCommand(pasted: string): { address: string; branch?: string } {
  const typed = /^(?:\$\s*)?(?:git|gh repo) clone\s+(.*)/s.exec(pasted)?.[1];
  if (!typed) return { address: pasted };
  const words = [...typed.replaceAll('\\\n', ' ').matchAll(/"([^"]*)"|'([^']*)'|([^\s;]+)/g)].flatMap(
    ([, double, single, bare]) => double ?? single ?? /^(--branch)=(.+)/.exec(bare)?.slice(1) ?? bare,
  );
  const address = words.find((word, i) => !word.startsWith('-') && !TAKES_A_VALUE.test(words[i - 1] ?? '')) ?? '';
  return { address, branch: words.find((_, i) => ['-b', '--branch', '--revision'].includes(words[i - 1])) };
}
