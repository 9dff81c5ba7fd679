<script lang="ts">
  import { untrack } from 'svelte'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import Dialog from '../../core/components/Dialog.svelte'
  import type { DialogProps } from '../../core/components/dialogs.ts'
  import CopyableText from '../../core/components/CopyableText.svelte'
  import { showToast } from '../../core/components/toasts.svelte.ts'
  import { createInvitation } from '../../core/chats/invitations.ts'

  let { chat, close }: { chat: OpenChat } & DialogProps = $props()
  const generation = untrack(() => chat.summary?.generation)
  const previousId = untrack(() => chat.details.invitationId)

  $effect(() => {
    if (chat.summary?.generation === generation) return
    if (chat.summary) showToast(`${chat.summary.agent ?? 'A new conversation'} has taken over this chat.`)
    close()
  })
</script>

<Dialog title="Continue in a new conversation" {close}>
  <p>Paste this line into a new conversation of any connected agent. It works once, and replaces any earlier line.</p>
  {#await createInvitation(chat.id) then { prompt = '', invitationId }}
    {#if [previousId, invitationId].includes(chat.details.invitationId)}
      <CopyableText text={prompt} />
    {:else}
      <p class="error-message" role="alert">
        A newer line has replaced this one. Open this dialog again to get another.
      </p>
    {/if}
  {:catch error}<p class="error-message" role="alert">
      {error.message}
    </p>{/await}
  <p class="muted small">
    That conversation gets the goal, the latest progress report and your open messages. The current one continues until
    then, and is retired from that moment.
  </p>
</Dialog>
