<script lang="ts">
  import { X } from 'lucide'
  import { onMount, type Snippet } from 'svelte'
  import { dialogStack } from './dialog-stack.svelte.ts'
  import Icon from './Icon.svelte'
  import Toast from './Toast.svelte'

  interface Props {
    title: string
    close: () => void
    /** The error message of the dialog's last failed action. */
    errorMessage?: string
    /** Ignores backdrop clicks, which would discard the form's input. */
    isSticky?: boolean
    isWide?: boolean
    /** Attached to the bottom edge of the screen. */
    isSheet?: boolean
    children: Snippet
    buttons?: Snippet
  }

  let {
    title,
    close,
    errorMessage,
    isSticky = false,
    isWide = false,
    isSheet = false,
    children,
    buttons,
  }: Props = $props()

  const stackEntry = { close: () => close() }
  onMount(() => dialogStack.register(stackEntry))

  let isBackdropPressed = false

  /** On click and not on press, so that the second half of the double click that opened the dialog is cancelled. */
  function closeOnBackdropClick({ target, currentTarget }: MouseEvent): void {
    if (isBackdropPressed && target === currentTarget && !isSticky) close()
  }

  function openModal(dialog: HTMLDialogElement): void {
    dialog.showModal()
    const focusTarget = dialog.querySelector<HTMLElement>('textarea, input, select') ?? dialog
    focusTarget.focus()
  }
</script>

<dialog
  class={['modal', { wide: isWide, sheet: isSheet }]}
  aria-label={title}
  tabindex="-1"
  {@attach openModal}
  onclose={close}
  onpointerdown={({ target, currentTarget }) => (isBackdropPressed = target === currentTarget)}
  onclick={closeOnBackdropClick}
>
  <header>
    <h2>{title}</h2>
    <button class="icon" aria-label="Close" onclick={close}><Icon icon={X} size={18} /></button>
  </header>
  <div class="content">
    {@render children()}
    {#if errorMessage}<p class="error-message" role="alert">{errorMessage}</p>{/if}
  </div>
  {#if buttons}<footer>{@render buttons()}</footer>{/if}
  <!-- A modal dialog makes the rest of the page inert. -->
  {#if dialogStack.top === stackEntry}<Toast />{/if}
</dialog>

<style>
  dialog {
    width: min(580px, 100vw - 16px);
    max-height: min(760px, 100dvh - 10dvh - 8px);
    margin: 10dvh auto auto;
    padding: 0;
    border: 1px solid var(--line);
    border-radius: 16px;
    box-shadow: var(--shadow);
  }

  /* Above the dialog, so that a toast does not cover its title. */
  dialog:not(.wide) {
    --toast-top: 8px;
  }

  .wide {
    width: min(1100px, 100vw - 16px);
    max-height: calc(100dvh - 16px);
    margin: auto;
  }

  .sheet {
    width: 100vw;
    max-height: 85dvh;
    margin: auto 0 0;
    padding-bottom: env(safe-area-inset-bottom);
    border-width: 1px 0 0;
    border-radius: 16px 16px 0 0;
  }

  dialog::backdrop {
    background: #0007;
  }

  header,
  footer {
    display: flex;
    align-items: center;
    justify-content: end;
    gap: 8px;
    padding: 12px 12px 8px 20px;
  }

  footer {
    padding: 0 20px 20px;
  }

  h2 {
    flex: 1;
    font-size: 17px;
    overflow-wrap: anywhere;
  }

  .content {
    display: grid;
    gap: 12px;
    padding: 2px 20px 20px;
    overflow-y: auto;
  }
</style>
