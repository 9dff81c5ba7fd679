<script lang="ts">
  import type { ChatSummary } from '../../../plugins/contracts/index.ts'
  import PresenceDot from '../chats/PresenceDot.svelte'
  import { describeAgentActivity, describeChatStatus } from '../chats/status.ts'
  import Menu from '../components/Menu.svelte'
  import ScreenHeader from '../components/ScreenHeader.svelte'
  import SlotOutlet from '../slots/SlotOutlet.svelte'
  import { buildChatMenu } from './menu.ts'
  import type { OpenChat } from './open-chat.svelte.ts'
  import StopButton from './StopButton.svelte'

  let { chat, summary }: { chat: OpenChat; summary: ChatSummary } = $props()
  const activity = $derived(describeAgentActivity(summary))
</script>

<ScreenHeader>
  <div class="summary">
    <h1 class="one-line">{summary.title}</h1>
    <div class={['status muted', { 'needs-owner': summary.needsOwner }]}>
      <PresenceDot chat={summary} />
      <span class="one-line">
        {[
          activity ?? describeChatStatus(summary),
          !activity && summary.agent,
          summary.project,
          summary.archived && 'Archived',
        ]
          .filter(Boolean)
          .join(' · ')}
      </span>
      <SlotOutlet name="chatStatus" {chat} />
    </div>
  </div>
  <SlotOutlet name="chatHeader" {chat} />
  <StopButton {summary} />
  <Menu label="Chat menu" items={() => buildChatMenu(chat, summary)}><SlotOutlet name="chatMenu" {chat} /></Menu>
</ScreenHeader>

<style>
  .summary {
    flex: 1;
  }

  .status {
    display: flex;
    align-items: center;
    gap: 7px;
    font-size: 13px;
    line-height: 18px;
    white-space: nowrap;
  }

  .status > :global([data-module]) {
    overflow: hidden;
    text-overflow: ellipsis;
  }

  .needs-owner {
    color: var(--warn);
  }
</style>
