<script lang="ts">
  import type { ChatSummary } from '../../plugins/contracts/index.ts'
  import AgentNotice from '../core/chat/AgentNotice.svelte'
  import ChatNotices from '../core/chat/ChatNotices.svelte'
  import Dock from '../core/chat/Dock.svelte'
  import type { OpenChat } from '../core/chat/open-chat.svelte.ts'
  import StopButton from '../core/chat/StopButton.svelte'
  import PresenceDot from '../core/chats/PresenceDot.svelte'
  import { describeChatStatus } from '../core/chats/status.ts'
  import Composer from '../core/composer/Composer.svelte'
  import GoalBar from '../features/goals/GoalBar.svelte'
  import QueueBar from '../core/queue/QueueBar.svelte'
  import Transcript from '../core/transcript/Transcript.svelte'
  import { connection } from './transport.svelte.ts'

  let { chat, summary, isRetired }: { chat: OpenChat; summary: ChatSummary; isRetired: boolean } = $props()
  let transcript = $state<Transcript>()
  const status = $derived(
    isRetired ? 'This chat has moved to another conversation. This view is read-only.' : describeChatStatus(summary),
  )
</script>

<header class="small">
  <PresenceDot chat={summary} />
  <span class="muted" role="status">{connection.isLost ? 'Backchannel does not answer. Reconnecting…' : status}</span>
  {#if !isRetired}<StopButton {summary} />{/if}
</header>
<Transcript {chat} summary={isRetired ? { ...summary, openQuestionSeqs: [] } : summary} bind:this={transcript} />
{#if !isRetired}
  <Dock>
    <AgentNotice {summary} />
    <ChatNotices {chat} />
    <GoalBar {chat} />
    <QueueBar {chat} {summary} />
    {#snippet composer()}<Composer
        {chat}
        {summary}
        shouldAutofocus={false}
        onsend={() => transcript?.showLatest()}
      />{/snippet}
  </Dock>
{/if}

<style>
  header {
    display: flex;
    align-items: center;
    gap: 8px;
    min-height: calc(var(--target) + 13px);
    padding: 6px 12px 6px 16px;
    border-bottom: 1px solid var(--line);
  }

  span {
    flex: 1;
  }
</style>
