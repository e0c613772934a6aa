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
  // Without one of its own, the page is under the worker of a site above it.
  const registration = isOnSite ? await navigator.serviceWorker?.getRegistration() : undefined;
  if (registration?.scope === new URL('.', document.baseURI).href) await registration.unregister();
  bus.send({ type: 'erased' });
}
