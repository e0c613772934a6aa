/** Parses command lines with tj/commander.js, and fails at a later call of a built-in each time. */
const { Command, Option } = require(process.argv[2]);

Error.stackTraceLimit = 30;
let [calls, stop] = [0, -1];
for (const name of ['push', 'concat', 'slice', 'includes', 'join', 'shift']) {
  const builtIn = Array.prototype[name];
  Array.prototype[name] = function (...args) {
    if (++calls === stop) throw new Error('stopped');
    return builtIn.apply(this, args);
  };
}

function run(at) {
  [calls, stop] = [0, at];
  try {
    const program = new Command('shop').exitOverride().configureOutput({ writeOut() {}, writeErr() {} });
    program.version('1').option('-v, --verbose', 'say more');
    program
      .command('add <item> [more...]')
      .addOption(new Option('-s, --size <size>', 'its size').choices(['s', 'm']).default('m'))
      .hook('preAction', () => [].push(1))
      .action(() => [].push(1));
    program.parse(['-v', 'add', 'hat', 'cap', '--size', 's'], { from: 'user' });
    program.helpInformation();
    program.parse(['add', 'hat', '--sise', 's'], { from: 'user' });
  } catch (error) {
    if (error.message === 'stopped') console.log(`${error.stack}\n====`);
  }
  return calls;
}

const total = run(-1);
for (let n = 1; n <= 40; n++) run(Math.floor((n * total) / 41));
