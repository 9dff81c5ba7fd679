import { mount, unmount, type Component } from 'svelte'
import { dialogStack } from './dialog-stack.svelte.ts'
import { showToast } from './toasts.svelte.ts'

export interface DialogProps {
  close: () => void
}

let isLoading = false

/** Shows a dialog component, fetching its code on first use. */
export async function showDialog<Props extends object>(
  modulePromise: Promise<{ default: Component<Props & DialogProps> }>,
  props: NoInfer<Omit<Props, 'close'>>,
): Promise<void> {
  if (isLoading) return void modulePromise.catch(() => {})
  isLoading = true
  const { generation } = dialogStack
  const previousFocus = document.activeElement as HTMLElement | null
  // While the chunk loads, keystrokes would otherwise go to the composer, and Return would send them.
  previousFocus?.blur()
  const dialogModule = await modulePromise.catch(() => showToast('The dialog failed to load. Reload the page.'))
  isLoading = false
  if (!dialogModule) return previousFocus?.focus()
  // The route changed while the chunk was loading.
  if (generation !== dialogStack.generation) return
  let isClosed = false
  async function close(): Promise<void> {
    if (isClosed) return
    isClosed = true
    await unmount(dialog)
    // If the dialog navigated to another screen, focus that screen's composer.
    const focusTarget = previousFocus?.isConnected
      ? previousFocus
      : document.querySelector<HTMLElement>('form textarea')
    if (matchMedia('(hover: hover)').matches) focusTarget?.focus()
  }
  const dialog = mount(dialogModule.default, {
    target: document.body,
    props: { ...props, close } as Props & DialogProps,
  })
}
