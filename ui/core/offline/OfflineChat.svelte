<script lang="ts">
  import type { OpenChat } from '../chat/open-chat.svelte.ts'
  import { chatList } from '../chats/list.svelte.ts'
  import AutosizeTextarea from '../components/AutosizeTextarea.svelte'
  import ScreenHeader from '../components/ScreenHeader.svelte'
  import { outbox } from '../composer/outbox.svelte.ts'
  import { setMarkedTermsLookup } from '../transcript/marked-terms.ts'
  import OutgoingEntry from '../transcript/OutgoingEntry.svelte'

  /** A chat that could not be loaded, with what this browser has stored for it. */
  let { chat }: { chat: OpenChat } = $props()
  const title = $derived(chatList.chats?.find(({ id }) => id === chat.id)?.title)
  setMarkedTermsLookup(() => undefined)

  // The owner sees neither a question nor the agent's state, so the message may only be queued.
  function queueDraft(): void {
    const attachments = chat.uploads.completedAttachments
    outbox.sendMessage(chat, { text: chat.draft.text, attachments, mode: 'queue', replyToSeq: null, isForQueue: true })
    chat.uploads.clear()
    chat.draft.clear()
  }
  const canQueue = $derived(
    /\S/.test(chat.draft.text) && chat.uploads.completedAttachments.length === chat.uploads.items.length,
  )
</script>

<ScreenHeader><h1 class="one-line">{title ?? 'Offline'}</h1></ScreenHeader>
<div class="column unsent" role="log" aria-label="Unsent messages">
  <p class="muted">{chat.error} The transcript appears when it is back.</p>
  {#each outbox.listMessages(chat.id) as message (message.id)}<OutgoingEntry {message} {chat} />{/each}
</div>
<form class="column" onsubmit={(event) => event.preventDefault()}>
  <div class="card">
    <AutosizeTextarea label="Message" placeholder="Message the agent" bind:value={chat.draft.text} />
  </div>
  <button class="primary" disabled={!canQueue} onclick={queueDraft}>Queue</button>
</form>

<style>
  .unsent {
    display: flex;
    flex: 1;
    flex-direction: column;
    gap: 6px;
    padding: 16px;
    overflow-y: auto;
  }

  p {
    margin: auto;
    text-align: center;
  }

  form {
    display: flex;
    align-items: end;
    gap: 8px;
    padding: 0 12px max(12px, env(safe-area-inset-bottom));
  }

  .card {
    flex: 1;
    padding: 0;
  }
</style>
