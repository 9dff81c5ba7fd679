<script lang="ts">
  import type { ActionOutput } from '../../../plugins/contracts/index.ts'
  import { formatCount } from '../../core/components/amounts.ts'

  /** The commits that a merge or a push would add. */
  let { commits, commitCount }: Omit<ActionOutput<'changes.listCommits'>, 'tip'> = $props()
</script>

<ul class="small" aria-label="Commits">
  {#each commits as { id, subject } (id)}
    <li><code class="muted">{id.slice(0, 7)}</code> <bdi>{subject}</bdi></li>
  {/each}
  {#if commitCount > commits.length}
    <li class="muted">and {formatCount(commitCount - commits.length, 'earlier commit')}</li>
  {/if}
</ul>

<style>
  ul {
    display: grid;
    gap: 4px;
    margin: 0;
    padding: 0;
    list-style: none;
    overflow-wrap: anywhere;
  }
</style>
