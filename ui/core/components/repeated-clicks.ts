const DOUBLE_TAP_INTERVAL_MS = 350
const DOUBLE_TAP_RADIUS_PX = 20
const CONTROL_SELECTOR = 'button, a[href], summary, dialog, [role="button"], [role="option"]'

/**
 * Cancels the second click of a double click or double tap, and the auto-repeat of Return, on every control of the page.
 * The first click may have moved another control under the pointer, so no control can detect this by itself.
 * A control inside an element with `data-repeatable` is exempt.
 */
export function suppressRepeatedClicks(): void {
  let isTouch = false
  let previousTap: MouseEvent | undefined

  /** Safari on iOS reports `detail` 1 for every tap. */
  function isSecondTap(tap: MouseEvent): boolean {
    if (!previousTap || tap.timeStamp - previousTap.timeStamp > DOUBLE_TAP_INTERVAL_MS) return false
    return Math.hypot(tap.clientX - previousTap.clientX, tap.clientY - previousTap.clientY) < DOUBLE_TAP_RADIUS_PX
  }

  function cancelOnControl(event: Event): void {
    const target = event.target as Element
    const control = target.closest(CONTROL_SELECTOR)
    // A dialog is a control only through its backdrop, whose events target the dialog itself.
    const isDialogContent = control instanceof HTMLDialogElement && control !== target
    if (!control || isDialogContent || control.closest('[data-repeatable]')) return
    event.preventDefault()
    event.stopImmediatePropagation()
  }

  function handleClick(event: MouseEvent): void {
    // `detail` is 0 for a click made by the keyboard or by a script.
    const isTap = isTouch && event.detail > 0
    if (event.detail > 1 || (isTap && isSecondTap(event))) cancelOnControl(event)
    previousTap = isTap ? event : undefined
  }

  function handleKeyDown(event: KeyboardEvent): void {
    if (event.repeat && event.key === 'Enter') cancelOnControl(event)
  }

  addEventListener('pointerdown', ({ pointerType }) => (isTouch = pointerType === 'touch'), { capture: true })
  addEventListener('click', handleClick, { capture: true })
  addEventListener('keydown', handleKeyDown, { capture: true })
}
