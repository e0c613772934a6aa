import { filterText } from './tokens';

interface Named {
  id: string;
  name: string;
}

/** The query for code like that at `place`, such as `a.py:3-9`. It says as much of the repo as sets it apart from `all`. */
export function likeText({ id, name }: Named, all: readonly Named[], place: string): string {
  const others = all.filter((other) => other.id !== id);
  const repo = others.some((other) => other.name === name) ? id : name;
  return filterText('like', others.length > 0 ? `${repo}/${place}` : place);
}
