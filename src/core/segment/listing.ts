import { joinPath, type RepoPath } from '../paths';
import type { MerkleTree, TreeFile } from '../snapshot/merkle';
import { type DocKey, docKeyOf, type Recipe } from './segment';

export interface KeyedFile extends TreeFile {
  key: DocKey;
}

/** Lists a tree's files with their doc keys. A folder that is unchanged since `earlier` reuses its objects. */
export class Listing {
  readonly #hash: string;
  readonly #recipe: Recipe;
  readonly #own: KeyedFile[];
  readonly #inside: Map<string, Listing>;

  static of(tree: MerkleTree, recipe: Recipe, earlier?: Listing, folder: RepoPath = ''): Listing {
    return earlier && earlier.#hash === tree.hash && earlier.#recipe === recipe
      ? earlier
      : new Listing(tree, recipe, earlier, folder);
  }

  private constructor(
    { hash, files, folders }: MerkleTree,
    recipe: Recipe,
    earlier: Listing | undefined,
    folder: RepoPath,
  ) {
    this.#hash = hash;
    this.#recipe = recipe;
    this.#own = files.map(([name, blob]) => keyed({ path: joinPath(folder, name), blob }, recipe));
    const before = earlier ? earlier.#inside : new Map<string, Listing>();
    this.#inside = new Map(
      folders.map(([name, tree]) => [name, Listing.of(tree, recipe, before.get(name), joinPath(folder, name))]),
    );
  }

  files(found: KeyedFile[] = []): KeyedFile[] {
    for (const file of this.#own) found.push(file);
    for (const inside of this.#inside.values()) inside.files(found);
    return found;
  }
}

function keyed(file: TreeFile, recipe: Recipe): KeyedFile {
  return { path: file.path, blob: file.blob, key: docKeyOf(file, recipe) };
}
