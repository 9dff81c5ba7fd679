<script lang="ts">
  import { ChevronLeft } from 'lucide'
  import { onMount, type Snippet } from 'svelte'
  import { dialogStack } from '../../core/components/dialog-stack.svelte.ts'
  import Icon from '../../core/components/Icon.svelte'
  import Toast from '../../core/components/Toast.svelte'
  import { fitToVisualViewport } from '../../core/shell/viewport.ts'

  /** A modal dialog that fills the viewport. `header` follows its Back button. */
  let { label, close, header, children }: { label: string; close: () => void; header: Snippet; children: Snippet } =
    $props()

  const stackEntry = { close: () => close() }
  onMount(() => dialogStack.register(stackEntry))

  function openModal(dialog: HTMLDialogElement): void {
    dialog.showModal()
    dialog.focus()
  }
</script>

<dialog
  class="modal"
  aria-label={label}
  tabindex="-1"
  {@attach openModal}
  {@attach fitToVisualViewport}
  onclose={close}
>
  <header class="screen-header">
    <button class="icon" aria-label="Back" onclick={close}><Icon icon={ChevronLeft} size={24} /></button>
    {@render header()}
  </header>
  {@render children()}
  {#if dialogStack.top === stackEntry}<Toast />{/if}
</dialog>

<style>
  dialog {
    width: 100%;
    height: 100%;
    max-height: none;
    padding: env(safe-area-inset-top) env(safe-area-inset-right) env(safe-area-inset-bottom) env(safe-area-inset-left);
    overflow: hidden;
    border: 0;
  }

  header {
    padding-left: 4px;
  }
</style>
