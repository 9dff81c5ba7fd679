import copy from 'copy-to-clipboard'
import { showToast } from './toasts.svelte.ts'

/** Also works over plain HTTP, where the Clipboard API is unavailable. */
export async function copyText(text: string): Promise<boolean> {
  const isCopied = await copy(text)
  if (!isCopied) showToast('This browser did not allow copying. Select the text instead.')
  return isCopied
}
