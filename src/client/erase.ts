import { deleteDB } from 'idb';
import { bus } from './bus';
import { isOnSite } from './host';

/** Only Tidemark's own data, since other sites can share the origin. Every tab then starts afresh. */
export async function eraseEverything(): Promise<void> {
  const isOurs = (name: string | undefined): name is string => Boolean(name?.includes('tidemark'));
  bus.send({ type: 'erasing' });
  for (const key of Object.keys(localStorage).filter(isOurs)) localStorage.removeItem(key);
  await Promise.all([
    ...(await indexedDB.databases())
      .map(({ name }) => name)
      .filter(isOurs)
      .map((name) => deleteDB(name)),
    ...(await caches.keys()).filter(isOurs).map((name) => caches.delete(name)),
  ]);
  if (isOnSite) await (await navigator.serviceWorker?.getRegistration())?.unregister();
  bus.send({ type: 'erased' });
}
