<script lang="ts">
  import AttachmentList from '../attachments/AttachmentList.svelte'
  import type { OpenChat } from '../chat/open-chat.svelte.ts'
  import { outbox, type OutgoingMessage } from '../composer/outbox.svelte.ts'
  import SendProgress from '../composer/SendProgress.svelte'
  import Bubble from './Bubble.svelte'
  import QuestionQuote from './QuestionQuote.svelte'

  let { message, chat }: { message: OutgoingMessage; chat: OpenChat } = $props()

  function restoreToComposer(): void {
    chat.draft.appendText(message.text)
    chat.uploads.restore(message.attachments ?? [])
    outbox.discardMessage(message.id)
  }
</script>

<Bubble role="user" text={message.text}>
  {#snippet quote()}
    {#if message.replyToSeq && message.replyToSeq !== chat.summary?.lastSeq}
      <QuestionQuote {chat} seq={message.replyToSeq} />
    {/if}
  {/snippet}
  {#if message.attachments?.length}<AttachmentList chatId={chat.id} attachments={message.attachments} />{/if}
  {#if message.refusal}
    <div class="send-error" role="alert">
      <span>Not sent. {message.refusal}</span>
      <button class="outlined" onclick={restoreToComposer}>Edit</button>
      <button class="outlined" onclick={() => outbox.discardMessage(message.id)}>Discard</button>
    </div>
  {/if}
  {#snippet meta()}{#if !message.refusal}<SendProgress {message} />{/if}{/snippet}
</Bubble>

<style>
  .send-error {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 6px;
    margin-top: 6px;
  }

  span {
    color: var(--bad);
    font-size: 13px;
  }
</style>
