<script lang="ts">
  import { ChevronDown, ChevronUp } from 'lucide'
  import type { ListedFile } from '../../../plugins/contracts/index.ts'
  import Icon from '../../core/components/Icon.svelte'

  let { files, index, onselect }: { files: ListedFile[]; index: number; onselect: (path: string) => void } = $props()
</script>

{#snippet stepButton(label: string, icon: typeof ChevronUp, file: ListedFile | undefined)}
  <button class="icon" aria-label={label} title={label} disabled={!file} onclick={() => onselect(file!.path)}>
    <Icon {icon} size={20} />
  </button>
{/snippet}

{#if files.length > 1}
  <div class="muted small" data-repeatable>
    {@render stepButton('Previous file', ChevronUp, files[index - 1])}
    {index + 1} of {files.length}
    {@render stepButton('Next file', ChevronDown, files[index + 1])}
  </div>
{/if}

<style>
  div {
    display: flex;
    flex: none;
    align-items: center;
    gap: 4px;
    margin-left: auto;
    font-variant-numeric: tabular-nums;
  }
</style>
