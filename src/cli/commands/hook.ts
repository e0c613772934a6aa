/** Hooks that refresh an index in the background, so that they never delay or fail git or the agent. */
import { type PrintOptions, shell } from './output';

/** The hook leaves the checkout first, so a relative entry of PATH cannot run a `tidemark` or `node` from there. */
const REFRESH = '(folder=$PWD; cd / && tidemark index --no-cards "$folder" </dev/null >/dev/null 2>&1 &)';

const GIT_HOOK = `#!/bin/sh
# Save this as post-checkout, post-commit, post-merge and post-rewrite in .git/hooks, and make each executable.
${REFRESH}
exit 0`;

const step = { hooks: [{ type: 'command', command: `cd "\${CLAUDE_PROJECT_DIR:-.}" && ${REFRESH}; exit 0` }] };
const AGENT_HOOK = { hooks: { SessionStart: [step], PostToolUse: [{ matcher: 'Edit|Write|Bash', ...step }] } };

export function hook(kind: 'git' | 'agent' | undefined, options: PrintOptions): number {
  const agent = JSON.stringify(AGENT_HOOK, null, 2);
  const both = `${GIT_HOOK}\n\n# For Claude Code, add this to .claude/settings.json:\n${agent}`;
  const data = kind === 'agent' ? AGENT_HOOK : { git: GIT_HOOK, ...(!kind && { agent: AGENT_HOOK }) };
  shell.print(options, data, () => (kind === 'git' ? GIT_HOOK : kind ? agent : both));
  return 0;
}
