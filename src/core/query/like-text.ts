import { filterText } from './tokens';

interface Named {
  id: string;
  name: string;
}

/** Builds the `like:` filter for a place such as `a.py:3-9`, naming the repo only as far as `all` requires. */
export function likeText({ id, name }: Named, all: readonly Named[], place: string): string {
  const others = all.filter((other) => other.id !== id);
  const repo = others.some((other) => other.name === name) ? id : name;
  return filterText('like', others.length > 0 ? `${repo}/${place}` : place);
}
