<script lang="ts">
  import type { ChatSummary } from '../../../plugins/contracts/index.ts'
  import { readStored, writeStored } from '../../core/components/local-storage.ts'
  import { outbox } from '../../core/composer/outbox.svelte.ts'
  import { getReplyKey } from './stored-replies.ts'

  interface Props {
    id: string
    chat: ChatSummary
    replyToSeq: number | null
    options: string[]
  }

  let { id, chat, replyToSeq, options }: Props = $props()
  const storageKey = $derived(getReplyKey(id, chat.id))
  let text = $derived(readStored<string>(storageKey) ?? '')
  const messages = $derived(outbox.listMessages(chat.id).filter((message) => message.replyToSeq === replyToSeq))
  const pendingMessage = $derived(messages.findLast(({ refusal }) => !refusal))
  const sendError = $derived(messages.at(-1)?.refusal)

  function setText(nextText: string): void {
    text = nextText
    writeStored(storageKey, nextText || undefined)
  }

  function sendReply(reply: string): void {
    if (!reply.trim() || pendingMessage) return
    outbox.sendMessage(
      { id: chat.id, summary: chat, details: {} },
      { text: reply, mode: 'steer', replyToSeq, isForQueue: false },
    )
    setText('')
  }

  function handleSubmit(event: SubmitEvent): void {
    event.preventDefault()
    sendReply(text)
  }
</script>

{#if pendingMessage}
  <p class="muted one-line" role="status">{pendingMessage.isConfirmed ? 'Sent' : 'Sending'}: {pendingMessage.text}</p>
{:else}
  {#if sendError}<p class="error-message" role="alert">Not sent. {sendError}</p>{/if}
  {#if options.length > 0}
    <div class="options">
      {#each options as option, index (index)}
        <button class="outlined" onclick={() => sendReply(option)}>{option}</button>
      {/each}
    </div>
  {/if}
  <form onsubmit={handleSubmit}>
    <input aria-label="Answer" placeholder="Answer" enterkeyhint="send" bind:value={() => text, setText} />
    <button class="primary" disabled={!text.trim()}>Send</button>
  </form>
{/if}

<style>
  .options,
  form {
    display: flex;
    gap: 6px;
  }

  .options {
    flex-wrap: wrap;
  }

  .options button {
    max-width: 100%;
  }

  input {
    flex: 1;
    min-width: 0;
  }
</style>
