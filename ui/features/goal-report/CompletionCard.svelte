<script lang="ts">
  import type { GoalChanges, GoalReport, Message } from '../../../plugins/contracts/index.ts'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import { formatCost, formatCount, formatTokens } from '../../core/components/amounts.ts'
  import ResultLine from '../../core/components/ResultLine.svelte'
  import { formatDuration } from '../../core/components/time.svelte.ts'
  import Markdown from '../../core/markdown/Markdown.svelte'
  import { onEvent } from '../../core/service/event-bus.ts'
  import { act } from '../../core/service/transport.svelte.ts'

  let { chat, message }: { chat: OpenChat; message: Message } = $props()
  const chatId = $derived(chat.id)
  const revision = $derived((message.data as { revision: number }).revision)
  let updatedReport = $state.raw<GoalReport>()

  async function reloadReport(): Promise<void> {
    // After a failure the card keeps the report that it has.
    const result = await act('goal.getReport', { chatId, revision }).catch(() => undefined)
    updatedReport = result?.report ?? updatedReport
  }

  $effect(() =>
    onEvent('goal.reportChanged', (change) => change.revision === revision && void reloadReport(), {
      topic: `chat:${chatId}`,
    }),
  )

  function describeChanges(changes: GoalChanges | undefined): string {
    if (!changes) return 'Unknown, as is whether tests changed: no Git snapshot'
    const { fileCount, additions, deletions } = changes
    return fileCount === 0 ? 'None' : `${formatCount(fileCount, 'file')}, +${additions} −${deletions}`
  }
</script>

{#snippet changedPaths(subject: string, { count, paths }: GoalChanges['testFiles'])}
  {#if count === 0}
    <ResultLine label={subject} text="Unchanged" />
  {:else}
    {const output = $derived(
      [...paths, ...(count > paths.length ? [`and ${count - paths.length} more`] : [])].join('\n'),
    )}
    <ResultLine
      label="{subject} changed"
      tone="warn"
      text={paths.join(', ')}
      details={{ description: `${formatCount(count, 'file')} changed during the goal.`, output }}
    />
  {/if}
{/snippet}

<Markdown text={message.text} />
{#await act('goal.getReport', { chatId, revision }) then { report }}
  {#if report}
    {const { goal, ownerMarkdown, changes, costUsd, tokenCount } = $derived(updatedReport ?? report)}
    {const { lastCheck, lastReview } = $derived(goal)}
    <section class="card" aria-label="Goal report">
      {#if ownerMarkdown}
        <ResultLine
          label="Objective rewritten"
          tone="warn"
          text="Yours was: {ownerMarkdown}"
          details={{
            description: 'The agent rewrote your objective before it completed the goal.',
            output: `Yours:\n${ownerMarkdown}\n\nThe agent's:\n${goal.markdown}`,
          }}
        />
      {/if}
      {#if lastCheck}
        {const duration = $derived(formatDuration(Math.max(1, lastCheck.durationMs)))}
        <ResultLine
          label="Check passed"
          tone="good"
          text={lastCheck.command}
          details={{
            description: `${lastCheck.command} ${lastCheck.description} after ${duration}.`,
            output: lastCheck.output,
          }}
        />
      {:else}
        <ResultLine label="Not verified" tone="warn" text="The goal had no check" />
      {/if}
      {#if lastReview?.isApproved}
        <ResultLine
          label="Review approved"
          tone="good"
          text="{lastReview.agent}, round {lastReview.round}"
          details={{ description: `The reply of ${lastReview.agent}.`, output: lastReview.findings }}
        />
      {/if}
      <ResultLine label="Changes" text={describeChanges(changes)} />
      {#if changes?.fileCount}
        {@render changedPaths('Test files', changes.testFiles)}
        {#if lastCheck}{@render changedPaths('Check configuration', changes.checkFiles)}{/if}
      {/if}
      <ResultLine
        label="Cost"
        text="{formatCost(costUsd)}{tokenCount ? ` · ${formatTokens(tokenCount)} tokens` : ''}"
      />
    </section>
  {/if}
{:catch}
  <p class="error-message">The goal's report could not be loaded. Reload the page.</p>
{/await}

<style>
  .card {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 3px;
    margin-top: 8px;
  }
</style>
