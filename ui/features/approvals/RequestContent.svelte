<script lang="ts">
  import type { ApprovalRequest } from '../../../plugins/contracts/index.ts'
  import DiffView from '../../core/components/DiffView.svelte'
  import Markdown from '../../core/markdown/Markdown.svelte'
  import { escapeCommand, escapeText } from './invisible-characters.ts'

  let { request }: { request: ApprovalRequest } = $props()
  const command = $derived(request.command && escapeCommand(request.command))
  const diff = $derived(request.diff && escapeText(request.diff))
</script>

{#if command !== request.command || diff !== request.diff}
  <p class="warning small">This request has invisible characters, shown as ⟨U+…⟩.</p>
{/if}
{#if command}<pre class="command">{command}</pre>{/if}
{#if request.directory}<p class="muted small">In <code>{escapeCommand(request.directory)}</code></p>{/if}
{#if request.details}<p class="details">{escapeText(request.details)}</p>{/if}
{#if diff}<div><DiffView {diff} /></div>{/if}
{#if request.plan}<div><Markdown text={escapeText(request.plan)} /></div>{/if}

<style>
  .command {
    padding: 8px 10px;
    border: 1px solid var(--line);
    border-radius: 8px;
    background: var(--page);
    font-size: 13px;
  }

  /* The override keeps right-to-left letters from reordering the arguments around them. */
  .command,
  code {
    direction: ltr;
    font-family: var(--mono);
    unicode-bidi: bidi-override;
    white-space: break-spaces;
  }

  .details {
    white-space: pre-wrap;
  }

  .warning {
    color: var(--warn);
    font-weight: 600;
  }
</style>
