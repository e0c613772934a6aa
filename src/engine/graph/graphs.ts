/** Loads the graph of a list of files. It is derived from stored outlines each time, so it is exactly as fresh as the index. */
import { LRUCache } from 'lru-cache';
import { shared } from '../../core/async';
import { inGroupsOf } from '../../core/collections';
import { Graph } from '../../core/graph/graph';
import type { GraphFile } from '../../core/graph/links';
import { isManifest } from '../../core/graph/modules';
import { Relations } from '../../core/graph/relations';
import { compareText } from '../../core/paths';
import { type DocKey, docKeyOf, type Recipe } from '../../core/segment/segment';
import { listFiles, type MerkleTree } from '../../core/snapshot/merkle';
import type { Library } from '../search/library';

const TEXTS_PER_READ = 300;

/** A tree and the recipe that its docs were stored with. */
export interface Version {
  tree: MerkleTree;
  recipe: Recipe;
}

export class Graphs {
  readonly #library: Library;
  readonly #loaded = new LRUCache<string, Promise<Relations>>({ max: 6 });
  /** Without their texts, so that a save does not mean reading a large repo again. */
  readonly #outlines = new LRUCache<DocKey, Omit<GraphFile, 'path'>>({ max: 100_000 });

  constructor(library: Library) {
    this.#library = library;
  }

  of({ tree, recipe }: Version): Promise<Relations> {
    return shared(this.#loaded, `${tree.hash} ${recipe}`, async () => {
      const files: GraphFile[] = [];
      const all = listFiles(tree).sort((a, b) => compareText(a.path, b.path));
      for (const group of inGroupsOf(
        TEXTS_PER_READ,
        all.map((file) => ({ path: file.path, key: docKeyOf(file, recipe) })),
      )) {
        const unread = group.filter(({ key, path }) => isManifest(path) || !this.#outlines.has(key));
        (await this.#library.texts(unread.map(({ key }) => key))).forEach(
          ({ language, definitions, links, text }, i) => {
            this.#outlines.set(unread[i].key, {
              language,
              definitions,
              links,
              text: isManifest(unread[i].path) ? text : undefined,
            });
          },
        );
        for (const { path, key } of group)
          files.push({ ...(this.#outlines.get(key) as Omit<GraphFile, 'path'>), path });
      }
      return new Relations(new Graph(files));
    });
  }
}
