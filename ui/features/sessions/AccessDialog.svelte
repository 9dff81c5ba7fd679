<script lang="ts">
  import { Check } from 'lucide'
  import { EFFECTIVE_TIMES } from '../../core/chat/effective-times.ts'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import { createAction } from '../../core/components/action.svelte.ts'
  import Dialog from '../../core/components/Dialog.svelte'
  import type { DialogProps } from '../../core/components/dialogs.ts'
  import Icon from '../../core/components/Icon.svelte'
  import { showToast } from '../../core/components/toasts.svelte.ts'
  import { act } from '../../core/service/transport.svelte.ts'

  let { chat, close }: { chat: OpenChat } & DialogProps = $props()
  const session = $derived(chat.details.session)
  const isPhone = matchMedia('(max-width: 600px)').matches

  async function setAccess(access: string, title: string): Promise<void> {
    const { appliesFrom } = await act('session.setAccess', { chatId: chat.id, access })
    close()
    showToast(`“${title}” applies ${EFFECTIVE_TIMES[appliesFrom]}.`)
  }
  const selectLevel = createAction(setAccess, { hasInlineError: true })
</script>

<Dialog title="Permission mode" {close} errorMessage={selectLevel.error} isSheet={isPhone}>
  <div class="levels">
    {#each session?.accessLevels ?? [] as { id, title, description } (id)}
      {const isSelected = $derived(id === session?.access)}
      <button
        class="outlined"
        aria-pressed={isSelected}
        aria-busy={selectLevel.isPending}
        onclick={() => selectLevel(id, title)}
      >
        <span class="text">{title}<span class="muted small">{description}</span></span>
        {#if isSelected}<Icon icon={Check} />{/if}
      </button>
    {:else}
      <p class="muted">No live session manages this chat.</p>
    {/each}
  </div>
</Dialog>

<style>
  .levels {
    display: grid;
    gap: 8px;
  }

  button {
    padding: 8px 12px;
    text-align: start;
  }

  button[aria-pressed='true'] {
    border-color: var(--accent);
    color: var(--accent);
  }

  .text {
    display: grid;
    flex: 1;
    overflow-wrap: anywhere;
  }

  .small {
    font-weight: 400;
  }
</style>
