<script lang="ts">
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import CopyableText from '../../core/components/CopyableText.svelte'
  import Dialog from '../../core/components/Dialog.svelte'
  import type { DialogProps } from '../../core/components/dialogs.ts'
  import { act } from '../../core/service/transport.svelte.ts'

  let { chat, close }: { chat: OpenChat } & DialogProps = $props()
  const title = $derived(chat.details.session?.title ?? 'the agent')
</script>

<Dialog title="Open in terminal" {close}>
  {#if chat.details.terminal?.isOpen}
    <p role="status">This conversation is open in a terminal. Continue there, or quit {title} to bring it back.</p>
  {:else}
    <p>Run this on the computer that runs Backchannel. It opens this conversation in {title}.</p>
    {#await act('session.getResumeCommand', { chatId: chat.id }) then { command }}
      <CopyableText text={command} />
    {:catch error}
      <p class="error-message" role="alert">{error.message}</p>
    {/await}
    <p class="muted small">
      A running turn finishes first. When you quit {title}, your next message here continues it.
    </p>
  {/if}
</Dialog>
