<script lang="ts">
  import CopyButton from './CopyButton.svelte'

  /** Shows `text` with a copy button. */
  let { text }: { text: string } = $props()
</script>

<div class="paste"><code>{text}</code><CopyButton {text} label="Copy" /></div>

<style>
  .paste {
    display: flex;
    align-items: start;
    margin-top: 6px;
    padding: 4px 4px 4px 12px;
    border: 1px solid var(--line);
    border-radius: 10px;
    background: var(--panel);
  }

  code {
    flex: 1;
    padding: 6px 0;
    font: 13px/1.55 var(--mono);
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }
</style>
