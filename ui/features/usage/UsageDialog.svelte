<script lang="ts">
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import Dialog from '../../core/components/Dialog.svelte'
  import { formatCost, formatTokens } from '../../core/components/amounts.ts'
  import { getContextPercent } from './format.ts'
  import Meter from './Meter.svelte'
  import PlanLimits from './PlanLimits.svelte'

  let { chat, close }: { chat: OpenChat; close: () => void } = $props()
  const usage = $derived(chat.details.usage)
</script>

<Dialog title="Usage" {close}>
  {#if usage}
    {#if usage.context}
      {const { usedTokens, maxTokens } = $derived(usage.context)}
      <Meter
        label="Context"
        value="{formatTokens(usedTokens)}{maxTokens ? ` of ${formatTokens(maxTokens)}` : ''} tokens"
        percent={getContextPercent(usage)}
      />
    {/if}
    {#if usage.inputTokens + usage.outputTokens > 0}
      <Meter label="Input tokens, including cached" value={usage.inputTokens.toLocaleString()} />
      <Meter label="Output tokens" value={usage.outputTokens.toLocaleString()} />
    {/if}
    <Meter
      label="Cost"
      value={formatCost(usage.costUsd)}
      note={usage.costUsd === undefined ? undefined : 'As reported. A subscription may cover it.'}
    />
    <PlanLimits agent={usage.agent} />
  {/if}
</Dialog>
