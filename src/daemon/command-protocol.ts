/** A whole command as one request to the daemon. Its messages are JSON, so that the client needs no library. */
import { homedir } from 'node:os';
import type { Environment } from '../engine/ports';

export interface CommandRequest {
  /** A daemon of another release runs nothing. */
  release: number[];
  args: string[];
  /** The working directory. */
  folder: string;
  environment: Environment;
  hasColour: boolean;
  /** Standard error is a terminal. */
  showsProgress: boolean;
}

/** The first reply is empty, and the last has `code`. If the channel closes before that, the client runs the command. */
export interface CommandReply {
  /** Text for standard error. */
  notice?: string;
  output?: string;
  code?: number;
}

/** The messages of the service are MessagePack arrays, which start with another byte. */
export const isCommandRequest = (message: Uint8Array): boolean => message[0] === '{'.charCodeAt(0);

const PATTERN_VARIABLES = /^(CUSTOM_IGNORE_PATTERNS|PATH|XDG_CONFIG_HOME|GIT_CONFIG_\w+|HOME\w*|USERPROFILE)$/i;

/** Returns the variables that the daemon's `patternsIn` needs to find this process's ignore patterns. */
export function patternEnvironment({ env } = process): Environment {
  const needed = Object.entries(env).filter(([name]) => PATTERN_VARIABLES.test(name));
  return { ...Object.fromEntries(needed), homedir: homedir() };
}
