<script lang="ts">
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import ResultLine from '../../core/components/ResultLine.svelte'

  let { chat }: { chat: OpenChat } = $props()
  const goal = $derived(chat.details.goal)
</script>

{#if goal?.checkCommand}
  {#if goal.runningGate === 'checkCommand' || !goal.lastCheck}
    <ResultLine label={goal.runningGate === 'checkCommand' ? 'Check running' : 'Check'} text={goal.checkCommand} />
  {:else}
    {const { exitCode, description, output } = $derived(goal.lastCheck)}
    <ResultLine
      label={exitCode === 0 ? 'Check passed' : 'Check failed'}
      tone={exitCode === 0 ? 'good' : 'warn'}
      text={goal.checkCommand}
      details={{ description: `${goal.checkCommand} ${description}.`, output }}
    />
  {/if}
{/if}
