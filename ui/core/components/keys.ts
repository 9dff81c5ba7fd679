export const isApple = /Mac|iPhone|iPad/.test(navigator.userAgent)
export const MODIFIER_KEY = isApple ? '⌘' : 'Ctrl'

/** Whether the key belongs to an input method. Safari reports the Return that confirms a candidate only by code 229. */
export const isComposing = (event: KeyboardEvent): boolean => event.isComposing || event.keyCode === 229

/** An on-screen keyboard has no Shift+Return, so its Return inserts a newline. */
const isOnScreenKeyboardOpen = (): boolean =>
  matchMedia('(hover: none)').matches && visualViewport!.height < screen.height * 0.7

/** Whether `event` is a Return that submits instead of inserting a newline. */
export const isSubmitKey = (event: KeyboardEvent): boolean =>
  event.key === 'Enter' && !event.shiftKey && !event.altKey && !isComposing(event) && !isOnScreenKeyboardOpen()

/** A `keydown` handler for an input in a form. */
export function preventSubmitWhileComposing(event: KeyboardEvent): void {
  if (event.key === 'Enter' && isComposing(event)) event.preventDefault()
}
