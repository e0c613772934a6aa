import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { remembered } from '../../../../src/core/collections';

/** Each use of a name that rust-analyzer has resolved, from its LSIF dump. */
export function rustUses(folder, paths) {
  const dump = execFileSync('rust-analyzer', ['lsif', '.'], {
    cwd: folder,
    maxBuffer: 2 ** 31,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const [vertices, edges, pathOf] = [new Map(), new Map(), new Map()];
  for (let at = 0, end = 0; (end = dump.indexOf(10, at)) >= 0; at = end + 1) {
    const one = JSON.parse(dump.toString('utf8', at, end));
    if (one.type === 'vertex') vertices.set(one.id, one);
    else remembered(edges, `${one.label} ${one.outV}`, () => []).push(one);
    const document = one.label === 'contains' ? one.outV : one.label === 'item' && one.document;
    const uri = vertices.get(document)?.uri;
    for (const range of uri ? one.inVs : []) pathOf.set(range, relative(folder, fileURLToPath(uri)));
  }
  const follow = (label, id) => (edges.get(`${label} ${id}`) ?? []).flatMap(({ inV, inVs }) => inVs ?? inV);
  const [wanted, texts] = [new Set(paths), new Map()];
  const lineAt = (id) =>
    remembered(texts, pathOf.get(id), () => readFileSync(join(folder, pathOf.get(id)), 'utf8').split('\n'))[
      vertices.get(id).start.line
    ];
  const nameAt = (id) => lineAt(id).slice(vertices.get(id).start.character, vertices.get(id).end.character);
  /** It takes `Self::Item` for the trait's declaration, and the graph for the `impl`'s own as well. */
  const ownType = (id) => {
    const lines = texts.get(pathOf.get(id)).slice(0, vertices.get(id).start.line + 1);
    const at = lines.findLastIndex((line) => line.trim().startsWith(`type ${nameAt(id)} =`));
    return lineAt(id).includes(`Self::${nameAt(id)}`) && at >= 0 ? [`${pathOf.get(id)}:${at + 1}`] : [];
  };
  return [...pathOf].flatMap(([id, path]) => {
    const [result] = wanted.has(path) ? follow('next', id) : [];
    const definitions = follow('textDocument/definition', result).flatMap((one) => follow('item', one));
    if (result === undefined || definitions.includes(id) || !/^(?!Self$|self$)[a-z_]\w*$/i.test(nameAt(id))) return [];
    // A local has no moniker, and a module is a file.
    const isSymbol = (one) =>
      wanted.has(pathOf.get(one)) &&
      follow('moniker', result).length > 0 &&
      /^\w+$/.test(nameAt(one)) &&
      !/^\s*(pub\S* )?mod /.test(lineAt(one));
    const placeOf = (one) => `${pathOf.get(one)}:${vertices.get(one).start.line + 1}`;
    return [
      {
        path,
        line: vertices.get(id).start.line + 1,
        name: nameAt(id),
        targets: definitions.filter(isSymbol).map(placeOf),
        others: [...definitions.map(placeOf), ...ownType(id)],
      },
    ];
  });
}
