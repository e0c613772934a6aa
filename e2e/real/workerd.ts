/** The built worker in Cloudflare's own runtime, which is let out to loopback alone. */
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parse } from 'jsonc-parser';
import sirv from 'sirv';
import { tempFolder, writeFiles } from '../support/git';
import { startRelay } from '../support/public-site';
import { listen } from '../support/servers';

const WORKERD = resolve('.cache/real/workerd/node_modules/.bin/workerd');

/** With `everyHostAt`, a git host on that port answers for every name. `files` stands in for Cloudflare's static assets. */
export async function inWorkerd(variables, { everyHostAt = undefined, files = sirv('dist') } = {}) {
  const { main, compatibility_date, assets } = parse(readFileSync('wrangler.jsonc', 'utf8'));
  const [folder, site] = [tempFolder(), await listen(files)];
  const at = (port) => `external = (address = "127.0.0.1:${port}", http = ())`;
  const bindings = Object.entries(variables).map(
    ([name, text]) => `(name = "${name}", text = ${JSON.stringify(text)})`,
  );
  const relay = await startRelay((port) => {
    writeFiles(folder, {
      'worker.js': readFileSync(main, 'utf8'),
      'config.capnp': `using Workerd = import "/workerd/workerd.capnp";
        const config :Workerd.Config = (
          services = [
            (name = "main", worker = (
              modules = [(name = "worker.js", esModule = embed "worker.js")],
              compatibilityDate = "${compatibility_date}",
              bindings = [${[`(name = "${assets.binding}", service = "files")`, ...bindings]}],
              globalOutbound = "outside")),
            (name = "files", ${at(site.port)}),
            (name = "outside", ${everyHostAt ? at(everyHostAt) : 'network = (allow = ["local"])'})],
          sockets = [(name = "http", address = "127.0.0.1:${port}", http = (), service = "main")]);`,
    });
    return spawn(WORKERD, ['serve', '--verbose', join(folder, 'config.capnp')]);
  });
  return { ...relay, close: () => [relay, site].map(({ close }) => close()) };
}
