<!-- The status card of a child process that the service supervises. -->
<script lang="ts" module>
  export interface HealthStatus {
    label: string
    tone: 'good' | 'warn' | 'bad' | 'muted'
    /** The first line is the service's error message; the other lines are the process's output. */
    problem?: string
    retryAt?: number
  }
</script>

<script lang="ts">
  import type { Snippet } from 'svelte'
  import { createAction } from './action.svelte.ts'

  interface Props {
    name: string
    statuses: HealthStatus[]
    restart?: () => Promise<unknown>
    children?: Snippet
  }
  let { name, statuses, restart, children }: Props = $props()
  const runRestart = createAction(() => restart?.())
</script>

<section class="card" aria-label={name}>
  <header>
    <strong>{name}</strong>
    {#if restart}<button class="outlined" onclick={runRestart}>Restart</button>{/if}
  </header>
  <div class="small" role="status">
    {#each statuses as { label, tone, problem, retryAt }, index (index)}
      {const [cause, ...outputLines] = $derived(problem?.split('\n') ?? [])}
      <p>
        <span class="dot" style:background="var(--{tone})"></span>
        {label}
        {#if retryAt}<span class="muted">· next try at {new Date(retryAt).toLocaleTimeString()}</span>{/if}
      </p>
      {#if cause}<p class="error-message">{cause}</p>{/if}
      {#if outputLines.length > 0}<pre class="muted">{outputLines.join('\n')}</pre>{/if}
    {/each}
  </div>
  {@render children?.()}
</section>

<style>
  section {
    margin-bottom: 12px;
    overflow-wrap: anywhere;
  }

  header {
    display: flex;
    align-items: center;
    justify-content: space-between;
    gap: 12px;
  }

  .dot {
    display: inline-block;
    width: 8px;
    height: 8px;
    margin-right: 2px;
    border-radius: 50%;
  }

  pre {
    margin: 4px 0;
    font: 12px/1.5 var(--mono);
    white-space: pre-wrap;
  }
</style>
