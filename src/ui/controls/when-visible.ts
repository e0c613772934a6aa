/** Calls `act` whenever the element scrolls into view. Returns a function that stops observing. */
export function whenVisible(element: Element, act: () => void): () => void {
  const observer = new IntersectionObserver((entries) => entries.some(({ isIntersecting }) => isIntersecting) && act());
  observer.observe(element);
  return () => observer.disconnect();
}
