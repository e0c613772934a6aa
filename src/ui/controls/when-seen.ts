/** Returns how to stop watching. */
export function whenSeen(element: Element, act: () => void): () => void {
  const observer = new IntersectionObserver((entries) => entries.some(({ isIntersecting }) => isIntersecting) && act());
  observer.observe(element);
  return () => observer.disconnect();
}
