let savedScrollTop = 0

/** On a phone the chat list is unmounted while another screen is shown. This restores its offset when it returns. */
export function keepListScrollPosition(panes: HTMLElement): () => void {
  const listElement = panes.querySelector('nav .rows')!
  const saveScrollTop = (): void => void (savedScrollTop = listElement.scrollTop)
  listElement.scrollTop = savedScrollTop
  listElement.addEventListener('scroll', saveScrollTop, { passive: true })
  return () => listElement.removeEventListener('scroll', saveScrollTop)
}
