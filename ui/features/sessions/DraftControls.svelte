<script lang="ts">
  import { Zap } from 'lucide'
  import type { SessionDetails, SlashCommand } from '../../../plugins/contracts/index.ts'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import Icon from '../../core/components/Icon.svelte'
  import CommandList from './CommandList.svelte'
  import { findCompletions } from './completion.ts'

  let { chat, session }: { chat: OpenChat; session: SessionDetails } = $props()
  const { composer, draft, summary } = $derived(chat)
  // Any edit of the text shows the list again.
  let isDismissed = $derived.by(() => (void draft.text, false))
  const completions = $derived(isDismissed ? [] : findCompletions(draft.text, session.commands))
  const hasTurn = $derived(summary?.activity === 'working' && !summary.stopped)
  const hasDraft = $derived(!!composer && !composer.isEmpty)
  // A queued message has a Steer button too.
  const isSteerDeferred = $derived(!session.canSteer && (hasDraft || chat.queue.length > 0))

  function completeCommand({ name }: SlashCommand): void {
    draft.text = `/${name} `
    composer?.textarea.focus()
  }

  function interruptAndSend(): void {
    composer?.textarea.focus()
    composer?.sendDraft('interrupt')
  }
</script>

{#if composer && completions.length > 0}
  <CommandList
    commands={completions}
    textarea={composer.textarea}
    onselect={completeCommand}
    ondismiss={() => (isDismissed = true)}
  />
{:else if hasTurn && (hasDraft || isSteerDeferred)}
  <div>
    <p class="muted small" role="status">
      {#if isSteerDeferred}{session.title} gets a steer only when this turn ends.{/if}
    </p>
    {#if hasDraft}
      <button class="outlined" title="End the running turn, then send this message" onclick={interruptAndSend}>
        <Icon icon={Zap} size={14} />Interrupt and send
      </button>
    {/if}
  </div>
{/if}

<style>
  div {
    display: flex;
    flex: none;
    align-items: center;
    gap: 8px;
    padding-left: 12px;
  }

  p {
    flex: 1;
    line-height: 1.3;
  }

  button {
    font-size: 13px;
  }
</style>
