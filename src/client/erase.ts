import { deleteDB } from 'idb';
import { bus } from './bus';
import { isOnSite } from './host';

/** Deletes only Tidemark's data, since other sites can share the origin. Every tab then reloads. */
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
  // If this site has no service worker, the registration is that of a site at a parent path, and must stay.
  const registration = isOnSite ? await navigator.serviceWorker?.getRegistration() : undefined;
  if (registration?.scope === new URL('.', document.baseURI).href) await registration.unregister();
  bus.send({ type: 'erased' });
}
