<script lang="ts" generics="Value">
  /** A segmented control that selects one of `options`. */
  let { label, options, value = $bindable() }: { label: string; options: [Value, string][]; value: Value } = $props()
</script>

<div role="group" aria-label={label}>
  {#each options as [option, optionLabel] (optionLabel)}
    <button type="button" aria-pressed={option === value} onclick={() => (value = option)}>{optionLabel}</button>
  {/each}
</div>

<style>
  div {
    display: flex;
    flex: none;
    border-radius: 8px;
    background: var(--hover);
  }

  button {
    flex: 1 1 auto;
    color: var(--muted);
    font-size: 13px;
    white-space: nowrap;
  }

  [aria-pressed='true'] {
    background: var(--accent-soft);
    color: var(--accent);
  }
</style>
