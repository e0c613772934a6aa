/** The files of one clone. `commit` makes all earlier writes survive a crash. */
export interface CloneFiles {
  read(name: string): Promise<Uint8Array | undefined>;
  write(name: string, data: Uint8Array): Promise<void>;
  delete(name: string): Promise<void>;
  commit(): Promise<void>;
}

export interface CloneStore {
  open(sourceId: string): CloneFiles;
  delete(sourceId: string): Promise<void>;
}

export async function readJson<T>(files: CloneFiles, name: string): Promise<T | undefined> {
  const stored = await files.read(name);
  return new Response(stored && new Uint8Array(stored)).json().catch(() => undefined);
}

export function writeJson(files: CloneFiles, name: string, value: object): Promise<void> {
  return files.write(name, new TextEncoder().encode(JSON.stringify(value)));
}
