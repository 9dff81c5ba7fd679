import type { ActionInput, ActionOutput, KnownActions } from '../../../plugins/contracts/index.ts'

const TOAST_TIMEOUT_MS = 8000

interface ToastRequest<Name extends keyof KnownActions> {
  label: string
  name: Name
  input: ActionInput<Name>
  onSuccess?: (output: ActionOutput<Name>) => void
}

/** A toast's button. Its request is data and not a callback, so the chat and revision are fixed when the toast is shown. */
export type ToastAction = { [Name in keyof KnownActions]: ToastRequest<Name> }[keyof KnownActions]

export const toast = $state<{ text: string; action?: ToastAction; isPending: boolean; error?: string }>({
  text: '',
  isPending: false,
})
let timer: ReturnType<typeof setTimeout> | undefined

export function showToast(text: string, action?: ToastAction): void {
  toast.action = action
  toast.text = text
  toast.isPending = false
  toast.error = undefined
  clearTimeout(timer)
  timer = setTimeout(dismissToast, TOAST_TIMEOUT_MS)
}

/** Keeps the current toast until it is dismissed or replaced. */
export function cancelToastTimeout(): void {
  clearTimeout(timer)
}

export function dismissToast(): void {
  toast.text = ''
  toast.action = undefined
}

/** A rejection handler that shows `error.message` as a toast. */
export const showErrorToast = (error: Error): void => showToast(error.message)
