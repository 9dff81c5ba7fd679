// The page renders some approval cards, and a virtualised thread its last turn, only at the end of the conversation.
import type { DomHelpers } from './dom-helpers.ts'
import { readCard } from './readers/card.ts'
import type { PageSession } from './page-session.ts'

/** Bounded, since a streaming response keeps moving the end. */
const MAX_SCROLL_COUNT = 4

/** Runs in the page. Scrolls each container of the last turn to its end, and returns whether any moved. */
export function scrollContainers({ window, root, lastTurn }: DomHelpers): boolean {
  let hasMoved = false
  for (let element = lastTurn?.parentElement; element; element = element.parentElement) {
    if (element !== root && !['auto', 'scroll'].includes(window.getComputedStyle(element).overflowY)) continue
    const previousTop = element.scrollTop
    element.scrollTo({ top: element.scrollHeight, behavior: 'instant' })
    hasMoved ||= element.scrollTop - previousTop > 1
  }
  return hasMoved
}

/** Waits for a card after each scroll. Returns immediately if the conversation is already scrolled to its end. */
export async function scrollToEnd({ readPage, waitUntil, timeouts }: PageSession): Promise<void> {
  for (let count = 0; count < MAX_SCROLL_COUNT && (await readPage(scrollContainers)); count++) {
    await waitUntil(async () => (await readPage(readCard)).count > 0, timeouts.control / 16)
  }
}
