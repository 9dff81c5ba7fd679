<script lang="ts">
  import type { ChatSummary } from '../../../plugins/contracts/index.ts'
  import { formatTimeOrDate } from '../components/time.svelte.ts'
  import { getChatPath, router } from '../shell/router.svelte.ts'
  import SlotOutlet from '../slots/SlotOutlet.svelte'
  import PresenceDot from './PresenceDot.svelte'
  import { describeAgentActivity, describeChatStatus } from './status.ts'

  let { chat }: { chat: ChatSummary } = $props()
</script>

<a href={getChatPath(chat.id)} aria-current={router.chatId === chat.id ? 'page' : undefined}>
  <PresenceDot {chat} />
  <span class={['title one-line', { unread: chat.unread }]}>{chat.title}</span>
  <time class="muted">{formatTimeOrDate(chat.updatedAt)}</time>
  <span class="detail">
    <span class="preview muted one-line">
      {describeAgentActivity(chat) ?? (chat.preview || describeChatStatus(chat))}
    </span>
    <SlotOutlet name="chatRow" summary={chat} />
    {#if chat.queued > 0 && !chat.needsOwner}<span class="tag">{chat.queued} queued</span>{/if}
    {#if chat.needsOwner}<span class="tag needs-owner">Needs you</span>{/if}
    {#if chat.unread}<span class="dot" role="img" aria-label="Unread"></span>{/if}
  </span>
</a>

<style>
  a {
    display: grid;
    grid-template-columns: 8px 1fr auto;
    align-items: center;
    gap: 0 10px;
    height: 60px;
    padding: 9px 12px;
    border-radius: 10px;
    color: inherit;
    text-decoration: none;
  }

  a:hover {
    background: var(--hover);
  }

  a[aria-current] {
    background: var(--accent-soft);
  }

  .title {
    font-size: 14px;
    font-weight: 500;
  }

  .unread {
    font-weight: 700;
  }

  time {
    font-size: 12px;
  }

  .detail {
    display: flex;
    grid-column: 2 / -1;
    align-items: center;
    gap: 6px;
    font-size: 13px;
  }

  .preview {
    flex: 1;
  }

  .detail > :global([data-module]) {
    max-width: 50%;
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }

  .tag {
    flex: none;
    padding: 1px 7px;
    border-radius: 9px;
    background: var(--hover);
    font-size: 11px;
    font-weight: 600;
  }

  .needs-owner {
    background: var(--warn-soft);
    color: var(--warn);
  }

  .dot {
    flex: none;
    width: 9px;
    height: 9px;
    border-radius: 50%;
    background: var(--accent-fill);
  }
</style>
