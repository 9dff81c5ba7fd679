<script lang="ts">
  import { MessageSquare } from 'lucide'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import { createAction } from '../../core/components/action.svelte.ts'
  import Icon from '../../core/components/Icon.svelte'
  import { showDialog } from '../../core/components/dialogs.ts'
  import { formatCount } from '../../core/components/amounts.ts'
  import type { Review } from './review.svelte.ts'

  let { chat, review }: { chat: OpenChat; review: Review } = $props()

  const showComments = createAction(async () => {
    await review.saveDraft()
    await showDialog(import('./CommentsDialog.svelte'), { chat, review })
  })
</script>

{#if review.comments.length > 0}
  <button class="primary" aria-haspopup="dialog" onclick={showComments}>
    <Icon icon={MessageSquare} />Send {formatCount(review.comments.length, 'comment')}
  </button>
{/if}
