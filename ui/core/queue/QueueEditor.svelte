<script lang="ts">
  import { onDestroy, untrack } from 'svelte'
  import type { QueuedMessage } from '../../../plugins/contracts/index.ts'
  import type { OpenChat } from '../chat/open-chat.svelte.ts'
  import AutosizeTextarea from '../components/AutosizeTextarea.svelte'
  import { isComposing, isSubmitKey } from '../components/keys.ts'
  import { showToast } from '../components/toasts.svelte.ts'
  import type { ActionError } from '../service/client.ts'
  import { act } from '../service/transport.svelte.ts'

  let props: { chat: OpenChat; original: QueuedMessage; onclose: () => void } = $props()
  // Copy the props, because they are read after this component is destroyed.
  const { chat, original, onclose } = untrack(() => ({ ...props }))

  let text = $state(original.text)
  let textarea = $state<HTMLTextAreaElement>()
  let phase: 'editing' | 'saving' | 'closed' = 'editing'
  let isDestroyed = false

  $effect(() => {
    textarea?.focus()
    textarea?.closest('li')?.scrollIntoView({ block: 'nearest' })
  })

  /** Moves an edit that cannot be saved to the composer's draft, and shows `reason` as a toast. */
  function keepAsDraft(reason: string): void {
    const isChanged = text !== original.text && /\S/.test(text)
    if (isChanged) chat.draft.appendText(text)
    showToast(isChanged ? `${reason} Your edit is kept as a draft.` : reason)
  }

  function closeEditor(): void {
    phase = 'closed'
    onclose()
  }

  async function saveEdit(): Promise<void> {
    if (phase !== 'editing') return
    phase = 'saving'
    try {
      await act('queue.edit', { chatId: chat.id, id: original.id, text, expectedRevision: original.revision })
      closeEditor()
    } catch (error) {
      const { code, message } = error as ActionError
      phase = 'editing'
      if (!isDestroyed && !['already_released', 'message_removed', 'stale_revision'].includes(code))
        return showToast(message)
      keepAsDraft(message)
      closeEditor()
    }
  }

  function onkeydown(event: KeyboardEvent): void {
    if (event.key === 'Escape' && !isComposing(event)) closeEditor()
    if (!isSubmitKey(event)) return
    event.preventDefault()
    void saveEdit()
  }

  onDestroy(() => {
    isDestroyed = true
    if (phase !== 'editing') return
    // Deferred, because during teardown Svelte returns the state from before the change.
    queueMicrotask(() => {
      const isOriginal = ({ id }: { id: string }): boolean => id === original.id
      if (chat.window.messages.some(isOriginal)) keepAsDraft('That message has already gone to the agent.')
      else if (!chat.queue.some(isOriginal)) keepAsDraft('That message is no longer in the queue.')
      else if (text !== original.text) keepAsDraft('The queued message is unchanged.')
    })
  })
</script>

<svelte:window onpagehide={() => text !== original.text && chat.draft.appendText(text)} />

<div class="editor">
  <AutosizeTextarea label="Queued message" bind:value={text} bind:element={textarea} {onkeydown} />
  {#if original.attachments}<p class="muted small">
      With {original.attachments.map(({ name }) => name).join(', ')}
    </p>{/if}
  <div class="buttons">
    <button onclick={closeEditor}>Cancel</button>
    <button class="primary" onclick={saveEdit}>Save</button>
  </div>
</div>

<style>
  .editor {
    flex: 1;
    margin: 2px 0 2px -8px;
    border: 1px solid var(--accent);
    border-radius: 10px;
    background: var(--raised);
  }

  p {
    padding: 0 12px;
    overflow-wrap: anywhere;
  }

  .buttons {
    /* On a short screen the list scrolls. */
    position: sticky;
    bottom: 0;
    display: flex;
    justify-content: end;
    gap: 4px;
    padding: 0 6px 6px;
    border-radius: 0 0 10px 10px;
    background: inherit;
  }
</style>
