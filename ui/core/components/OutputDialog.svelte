<script lang="ts">
  import Dialog from './Dialog.svelte'
  import type { DialogProps } from './dialogs.ts'

  let { title, description, output, close }: { title: string; description: string; output: string } & DialogProps =
    $props()
</script>

<Dialog {title} {close}>
  <p class="muted small">{description}</p>
  <pre>{output.trim() || 'No output.'}</pre>
</Dialog>

<style>
  p,
  pre {
    overflow-wrap: anywhere;
  }

  pre {
    font-size: 12px;
    white-space: pre-wrap;
  }
</style>
