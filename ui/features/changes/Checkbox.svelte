<script lang="ts">
  import type { Snippet } from 'svelte'

  let {
    checked = $bindable(),
    disabled,
    children,
  }: { checked: boolean; disabled?: boolean; children: Snippet } = $props()
</script>

<label><input type="checkbox" bind:checked {disabled} />{@render children()}</label>

<style>
  label {
    display: flex;
    align-items: center;
    gap: 10px;
    min-height: var(--target);
  }

  input {
    flex: none;
    width: 20px;
    height: 20px;
    accent-color: var(--accent-fill);
  }
</style>
