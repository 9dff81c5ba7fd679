import { onMount } from 'svelte'
import type { Attachment } from 'svelte/attachments'
import { on } from 'svelte/events'
import { act } from '../../core/service/transport.svelte.ts'

/** A row that is only scrolled past, or that appears as the owner leaves, is not seen. */
const MIN_VISIBLE_MS = 1000

/** Returns an attachment that reports a completion as seen once its row has stayed in view on a visible page. */
export function createSeenReporter(): (id: number) => Attachment {
  const idsByRow = new WeakMap<Element, number>()
  const visibleSinceByRow = new Map<Element, number>()
  let timer: ReturnType<typeof setTimeout> | undefined

  function reportVisibleRows(): void {
    timer = undefined
    if (document.hidden) return
    const rows = [...visibleSinceByRow]
      .filter(([, since]) => performance.now() - since >= MIN_VISIBLE_MS)
      .map(([row]) => row)
    for (const row of rows) visibleSinceByRow.delete(row)
    // After a failure the completions stay unseen, and the next visit reports them.
    if (rows.length > 0) act('inbox.markSeen', { ids: rows.map((row) => idsByRow.get(row)!) }).catch(() => {})
    scheduleReport()
  }

  function scheduleReport(): void {
    if (visibleSinceByRow.size > 0) timer ??= setTimeout(reportVisibleRows, MIN_VISIBLE_MS)
  }

  function handleIntersections(entries: IntersectionObserverEntry[]): void {
    for (const { target, intersectionRatio } of entries) {
      if (intersectionRatio >= 0.5) visibleSinceByRow.set(target, performance.now())
      else visibleSinceByRow.delete(target)
    }
    scheduleReport()
  }

  const observer = new IntersectionObserver(handleIntersections, { threshold: 0.5 })
  onMount(() => on(document, 'visibilitychange', scheduleReport))
  onMount(() => () => clearTimeout(timer))

  return (id) => (row) => {
    idsByRow.set(row, id)
    observer.observe(row)
    return () => {
      observer.unobserve(row)
      visibleSinceByRow.delete(row)
    }
  }
}
