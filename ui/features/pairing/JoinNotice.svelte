<script lang="ts">
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import { createAction } from '../../core/components/action.svelte.ts'
  import CopyableText from '../../core/components/CopyableText.svelte'
  import { createInvitation, getStoredInvitation, saveInvitation } from '../../core/chats/invitations.ts'

  let { chat }: { chat: OpenChat } = $props()
  const invitation = $derived(getStoredInvitation(chat.id))
  // Another device may have replaced the invitation.
  const prompt = $derived(invitation?.invitationId === chat.details.invitationId ? invitation?.prompt : undefined)
  const hasAgent = $derived(chat.summary?.lastSeenAt !== undefined || !!chat.summary?.wake)

  $effect(() => {
    if (hasAgent && invitation) saveInvitation(chat.id, undefined)
  })
  const renewInvitation = createAction(() => createInvitation(chat.id))
</script>

{#if !hasAgent}
  <section class="card small" aria-label="Bring an agent">
    <div>
      <span>
        To bring an agent here, paste a line into a new conversation of any <a href="/connect">connected agent</a>.
      </span>
      <button class="outlined" onclick={renewInvitation}>{prompt ? 'New line' : 'Get the line'}</button>
    </div>
    {#if prompt}<CopyableText text={prompt} />{/if}
  </section>
{/if}

<style>
  div {
    display: flex;
    align-items: center;
    justify-content: space-between;
    gap: 12px;
  }
</style>
