<script lang="ts">
  import { Pencil, Trash2 } from 'lucide'
  import type { ReviewComment } from '../../../plugins/contracts/index.ts'
  import { createAction } from '../../core/components/action.svelte.ts'
  import Icon from '../../core/components/Icon.svelte'
  import { showToast } from '../../core/components/toasts.svelte.ts'
  import { formatLineRange, formatPath } from './format.ts'
  import type { Review } from './review.svelte.ts'

  /** `isDetached` adds the path and the quote, for a comment that is not shown beside its lines. */
  let {
    review,
    comment,
    isDetached = false,
  }: { review: Review; comment: ReviewComment; isDetached?: boolean } = $props()

  const editComment = createAction(async () => {
    const { id } = comment
    await review.saveDraft()
    review.draft = review.comments.find((other) => other.id === id)
  })

  const deleteComment = createAction(async () => {
    const input = { chatId: review.chatId, ...comment }
    await review.deleteComment(input.id)
    showToast('The comment is deleted.', { label: 'Undo', name: 'changes.saveComment', input })
  })
</script>

<article class="card" aria-label="Comment">
  <div>
    <p class="location muted">
      {#if isDetached}{formatPath(comment.path)},{/if}
      {comment.side === 'old' ? 'old' : ''}
      {formatLineRange(comment)}
    </p>
    {#if isDetached}<pre class="muted">{comment.quote}</pre>{/if}
    <p dir="auto">{comment.text}</p>
  </div>
  <button class="icon" aria-label="Edit comment" onclick={editComment}><Icon icon={Pencil} /></button>
  <button class="icon" aria-label="Delete comment" onclick={deleteComment}><Icon icon={Trash2} /></button>
</article>

<style>
  article {
    display: flex;
    align-items: start;
    max-width: var(--column);
    padding: 2px 2px 2px 12px;
    font-size: 14px;
  }

  div {
    flex: 1;
    padding-block: 4px;
    overflow-wrap: anywhere;
  }

  .location {
    font-size: 12px;
  }

  pre {
    max-height: 3lh;
    margin-block: 4px;
    padding-left: 8px;
    overflow: hidden;
    border-left: 2px solid var(--line);
    font: 12px/1.5 var(--mono);
  }

  pre,
  [dir] {
    white-space: pre-wrap;
  }
</style>
