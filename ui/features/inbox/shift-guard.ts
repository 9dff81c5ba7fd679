/** Longer than the owner's reaction time. */
const GUARD_DURATION_MS = 600

/** Ignores presses on a row that has just moved, because they were aimed at the row that was there before. */
export function guardShiftedRows(container: HTMLElement): () => void {
  const offsetsByRow = new WeakMap<HTMLElement, number>()
  const timersByRow = new WeakMap<HTMLElement, ReturnType<typeof setTimeout>>()
  let isInitialLayout = true

  function guardRows(): void {
    for (const row of container.querySelectorAll<HTMLElement>('[data-inbox-row]')) {
      if (offsetsByRow.get(row) === row.offsetTop) continue
      offsetsByRow.set(row, row.offsetTop)
      if (isInitialLayout) continue
      row.style.pointerEvents = 'none'
      clearTimeout(timersByRow.get(row))
      timersByRow.set(
        row,
        setTimeout(() => row.style.removeProperty('pointer-events'), GUARD_DURATION_MS),
      )
    }
    isInitialLayout = false
  }

  const resizeObserver = new ResizeObserver(guardRows)
  // One row may replace another of the same height.
  const mutationObserver = new MutationObserver(guardRows)
  resizeObserver.observe(container)
  mutationObserver.observe(container, { childList: true, subtree: true })
  return () => {
    resizeObserver.disconnect()
    mutationObserver.disconnect()
  }
}
