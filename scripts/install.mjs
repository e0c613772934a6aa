// Installs the packages unless they match the lock file. It is plain JavaScript, since no compiler is installed yet.
import { execSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';

const stamp = 'node_modules/.tidemark-lock.json';
const lock = readFileSync('package-lock.json', 'utf8');

const [major, minor] = process.versions.node.split('.').map(Number);
if (!(major > 22 || (major === 22 && minor >= 12) || (major === 20 && minor >= 19))) {
  console.error(`Tidemark needs Node 24, or 22.12 or 20.19 at the least; this is ${process.version}.`);
  process.exit(1);
}
if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== lock) {
  execSync('npm ci --include=dev --ignore-scripts --no-audit --no-fund --no-global --no-dry-run', {
    stdio: ['ignore', 2, 2],
  });
  writeFileSync(stamp, lock);
}
