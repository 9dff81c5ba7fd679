<script lang="ts">
  import { X } from 'lucide'
  import type { ActionError } from '../service/client.ts'
  import { act } from '../service/transport.svelte.ts'
  import Icon from './Icon.svelte'
  import { cancelToastTimeout, dismissToast, showErrorToast, toast, type ToastAction } from './toasts.svelte.ts'

  /** The toast stays until the request succeeds or fails permanently, so that a temporary error can be retried. */
  async function runToastAction(action: ToastAction): Promise<void> {
    if (toast.isPending) return
    cancelToastTimeout()
    toast.isPending = true
    toast.error = undefined
    try {
      const output = await act(action.name, action.input as never)
      if (toast.action === action) dismissToast()
      action.onSuccess?.(output as never)
    } catch (thrown) {
      const error = thrown as ActionError
      if (!error.isTemporary || toast.action !== action) return showErrorToast(error)
      toast.isPending = false
      toast.error = error.message
    }
  }
</script>

<div class="container" role="status">
  {#if toast.text}
    <div class="toast">
      <span>
        {toast.text}{#if toast.error}<br />{toast.error}{/if}
      </span>
      {#if toast.action}
        <button aria-busy={toast.isPending} onclick={() => runToastAction(toast.action!)}>
          <u>{toast.action.label}</u>
        </button>
      {/if}
      <button aria-label="Dismiss" onclick={dismissToast}><Icon icon={X} /></button>
    </div>
  {/if}
</div>

<style>
  .container {
    position: fixed;
    inset: calc(var(--toast-top, 64px) + env(safe-area-inset-top)) 12px auto;
    z-index: 10;
    display: flex;
    justify-content: center;
    pointer-events: none;
  }

  .toast {
    display: flex;
    align-items: center;
    gap: 8px;
    max-width: 560px;
    padding: 6px 6px 6px 14px;
    border-radius: 12px;
    background: var(--text);
    box-shadow: var(--shadow);
    color: var(--page);
    font-size: 14px;
    pointer-events: auto;
  }
</style>
