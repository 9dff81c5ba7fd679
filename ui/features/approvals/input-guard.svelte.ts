// Rejects input that was aimed at whatever was on screen before the card.
import { onMount } from 'svelte'
import { on } from 'svelte/events'

/** Longer than the interval of a double click, and than the owner's reaction time. */
const ENABLE_DELAY_MS = 600

export interface InputGuard {
  readonly isEnabled: boolean
  /** Call it when the buttons move or are replaced. */
  restartDelay(): void
  /** Wraps a click handler. It runs only for a key, or for a press that began while the card was enabled. */
  guardClick(handler: () => unknown): (event: MouseEvent) => void
}

/** Call it during a component's initialization. Each press within the delay restarts it, so a series of taps decides once. */
export function createInputGuard(): InputGuard {
  let isEnabled = $state(false)
  let isPressValid = false
  let timer: ReturnType<typeof setTimeout> | undefined

  function restartDelay(): void {
    clearTimeout(timer)
    isEnabled = false
    if (!document.hidden) timer = setTimeout(() => (isEnabled = true), ENABLE_DELAY_MS)
  }

  function handlePointerDown(): void {
    isPressValid = isEnabled
    if (!isEnabled) restartDelay()
  }

  onMount(() => on(window, 'pointerdown', handlePointerDown, { capture: true }))
  // The card may have been replaced while the page was hidden.
  onMount(() => on(document, 'visibilitychange', restartDelay))
  onMount(() => {
    restartDelay()
    return () => clearTimeout(timer)
  })

  return {
    get isEnabled() {
      return isEnabled
    },
    restartDelay,
    guardClick: (handler) => (event) => {
      // `detail` is 0 for a click made by the keyboard.
      if (isEnabled && (isPressValid || event.detail === 0)) handler()
    },
  }
}
