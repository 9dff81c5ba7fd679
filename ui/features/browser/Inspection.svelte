<script lang="ts">
  import type { PageReport } from '../../../plugins/contracts/index.ts'

  let { report }: { report: PageReport } = $props()
</script>

<div class="small" role="group" aria-label="Inspection">
  <p><code>{report.state}</code> {report.detail}</p>
  {#each Object.entries(report.failed) as [name, selector] (name)}
    <p class="error-message">The selector <code>{name}</code> failed: <code>{selector}</code></p>
  {/each}
  <details>
    <summary>What each selector matches</summary>
    <p class="muted">
      {Object.entries(report.matches)
        .map(([name, count]) => `${name}: ${count}`)
        .join(', ')}
    </p>
  </details>
</div>

<style>
  code {
    font: 12px var(--mono);
  }

  summary {
    align-content: center;
    min-height: var(--target);
    cursor: pointer;
  }
</style>
