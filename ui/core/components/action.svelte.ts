import { untrack } from 'svelte'
import { showErrorToast } from './toasts.svelte.ts'

export interface Action<Args extends unknown[]> {
  /** Never rejects. Does nothing while an earlier call is pending. */
  (...args: Args): Promise<void>
  readonly isPending: boolean
  /** The message of the last call's error, if it failed. */
  readonly error: string | undefined
}

export interface ActionOptions {
  /** The caller renders `error` itself, as a dialog does. Otherwise an error is shown as a toast. */
  hasInlineError?: boolean
}

/** Wraps the handler of a control, so that one call runs at a time and every error is shown. */
export function createAction<Args extends unknown[] = []>(
  handler: (...args: Args) => unknown,
  { hasInlineError = false }: ActionOptions = {},
): Action<Args> {
  let isPending = $state(false)
  let error = $state<string>()

  async function runAction(...args: Args): Promise<void> {
    if (untrack(() => isPending)) return
    isPending = true
    error = undefined
    try {
      await handler(...args)
    } catch (thrown) {
      error = (thrown as Error).message
      if (!hasInlineError) showErrorToast(thrown as Error)
    } finally {
      isPending = false
    }
  }

  return Object.defineProperties(runAction, {
    isPending: { get: () => isPending },
    error: { get: () => error },
  }) as Action<Args>
}
