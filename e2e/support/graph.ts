import { startEngine } from './engine';
import { TestRepo } from './git';

/** An indexed folder with these files. */
export async function openFolder(files, ports = undefined) {
  const source = new TestRepo(files);
  const running = await startEngine(ports);
  return { ...running, source, id: (await running.addFolder(source.dir)).id };
}

/** `Router.add`, with a question mark for a likely one. */
export const labels = (places) =>
  places.map(
    ({ container, name, resolved }) => `${container ? `${container}.` : ''}${name}${resolved === false ? '?' : ''}`,
  );
