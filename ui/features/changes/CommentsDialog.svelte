<script lang="ts">
  import type { SendMode } from '../../../plugins/contracts/index.ts'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import { createAction } from '../../core/components/action.svelte.ts'
  import { dialogStack } from '../../core/components/dialog-stack.svelte.ts'
  import Dialog from '../../core/components/Dialog.svelte'
  import { canQueue } from '../../core/composer/modes.ts'
  import { generateId, outbox } from '../../core/composer/outbox.svelte.ts'
  import { act } from '../../core/service/transport.svelte.ts'
  import { formatCount } from '../../core/components/amounts.ts'
  import CommentCard from './CommentCard.svelte'
  import CommentEditor from './CommentEditor.svelte'
  import type { Review } from './review.svelte.ts'

  let { chat, review, close }: { chat: OpenChat; review: Review; close: () => void } = $props()
  const hasModes = $derived(!!chat.summary && canQueue(chat.summary))
  /** A retry of the same comments has the same id, so it cannot send them twice. */
  const messageId = $derived(review.comments && generateId())

  const sendComments = createAction(
    async (mode?: SendMode) => {
      const expectedStopCount = outbox.getStopCount(chat)
      await review.saveDraft()
      const commentIds = review.comments.map(({ id }) => id)
      await act('changes.sendComments', { chatId: chat.id, id: messageId, commentIds, mode, expectedStopCount })
      dialogStack.closeAll()
    },
    { hasInlineError: true },
  )
</script>

{#snippet sendButton(label: string, className: string, mode?: SendMode)}
  <button
    class={className}
    disabled={review.comments.length === 0}
    aria-busy={sendComments.isPending}
    onclick={() => sendComments(mode)}
  >
    {label}
  </button>
{/snippet}

<Dialog title="Send {formatCount(review.comments.length, 'comment')}" {close} errorMessage={sendComments.error}>
  {#each review.comments as comment (comment.id)}
    {#if review.draft?.id === comment.id}
      <CommentEditor {review} draft={review.draft} />
    {:else}
      <CommentCard {review} {comment} isDetached />
    {/if}
  {:else}
    <p class="muted">There are no comments. Tap a line to write one.</p>
  {/each}
  {#if hasModes}<p class="muted small">Queue waits for the agent's turn to end. Steer reaches it now.</p>{/if}
  {#snippet buttons()}
    {#if hasModes}
      {const isQueueDefault = $derived(chat.summary?.defaultMode === 'queue')}
      {@render sendButton('Steer', isQueueDefault ? 'outlined' : 'primary', 'steer')}
      {@render sendButton('Queue', isQueueDefault ? 'primary' : 'outlined', 'queue')}
    {:else}
      {@render sendButton('Send', 'primary')}
    {/if}
  {/snippet}
</Dialog>
