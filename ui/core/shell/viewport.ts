/**
 * Sizes `app` to the visual viewport. iOS does not resize the page for its keyboard, and scrolls the header off
 * screen.
 */
export function fitToVisualViewport(app: HTMLElement): () => void {
  const viewport = visualViewport!
  function updateBounds(): void {
    const isCovered = viewport.scale === 1 && viewport.height < document.documentElement.clientHeight - 1
    app.style.height = isCovered ? `${viewport.height}px` : ''
    app.style.top = isCovered ? `${viewport.offsetTop}px` : ''
  }
  const controller = new AbortController()
  for (const type of ['resize', 'scroll']) viewport.addEventListener(type, updateBounds, { signal: controller.signal })
  return () => controller.abort()
}
