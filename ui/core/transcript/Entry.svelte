<script lang="ts">
  import { Check, CheckCheck } from 'lucide'
  import type { Snippet } from 'svelte'
  import type { Message } from '../../../plugins/contracts/index.ts'
  import AttachmentList from '../attachments/AttachmentList.svelte'
  import type { OpenChat } from '../chat/open-chat.svelte.ts'
  import { outbox } from '../composer/outbox.svelte.ts'
  import CopyButton from '../components/CopyButton.svelte'
  import { formatTime } from '../components/time.svelte.ts'
  import Bubble from './Bubble.svelte'
  import QuestionQuote from './QuestionQuote.svelte'
  import Icon from '../components/Icon.svelte'

  const RECEIPT_LABELS = {
    saved: 'Saved. The agent has not fetched it yet.',
    delivered: 'Delivered to the agent.',
    acknowledged: 'Acknowledged by the agent.',
  }

  let {
    message,
    chat,
    isOpenQuestion,
    actions,
    renderer,
  }: {
    message: Message
    chat: OpenChat
    isOpenQuestion: boolean
    actions?: Snippet<[Message]>
    renderer?: Snippet<[Message, Snippet]>
  } = $props()
  const canAnswer = $derived(isOpenQuestion && !outbox.hasAnswer(chat.id, message.seq))

  function sendAnswer(text: string): void {
    if (canAnswer) outbox.sendMessage(chat, { text, mode: 'steer', replyToSeq: message.seq, isForQueue: false })
  }
</script>

<Bubble role={message.role} text={message.text} seq={message.seq} label={message.label}>
  {#snippet content(text)}
    {#if message.kind && renderer}{@render renderer(message, text)}{:else}{@render text()}{/if}
  {/snippet}
  {#snippet quote()}
    {#if message.replyToSeq}<QuestionQuote {chat} seq={message.replyToSeq} />{/if}
  {/snippet}
  {#if message.attachments}<AttachmentList chatId={chat.id} attachments={message.attachments} />{/if}
  {#if message.options?.length}
    <div class="options" role="group" aria-label="Answers">
      {#each message.options as option, index (index)}
        <button class="outlined" disabled={!canAnswer} onclick={() => sendAnswer(option)}>{option}</button>
      {/each}
    </div>
  {/if}
  {#snippet meta()}
    <time>{formatTime(message.at)}</time>
    {#if message.receipt}
      <span
        class="receipt {message.receipt}"
        role="img"
        aria-label={RECEIPT_LABELS[message.receipt]}
        title={RECEIPT_LABELS[message.receipt]}
      >
        {#if message.receipt === 'saved'}<Icon icon={Check} size={15} />{:else}<Icon icon={CheckCheck} size={15} />{/if}
      </span>
    {/if}
  {/snippet}
  {#snippet tools()}<CopyButton text={message.text} label="Copy message" />{@render actions?.(message)}{/snippet}
</Bubble>

<style>
  .options {
    display: flex;
    flex-wrap: wrap;
    gap: 6px;
    margin: 8px 0 4px;
  }

  .options button {
    flex: 0 1 auto;
    padding: 4px 12px;
    color: var(--accent);
    overflow-wrap: anywhere;
    text-align: left;
  }

  /* Reserves the width, because the time is rendered after the first paint. */
  time {
    min-width: 4.8em;
    height: 18px;
    text-align: right;
  }

  .receipt {
    display: flex;
  }

  .acknowledged {
    color: var(--accent);
  }

  .acknowledged :global(svg) {
    stroke-width: 3;
  }
</style>
