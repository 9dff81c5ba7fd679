<script lang="ts">
  import { Check, Copy } from 'lucide'
  import { copyText } from './clipboard.ts'
  import Icon from './Icon.svelte'

  let { text, label }: { text: string; label: string } = $props()
  let isCopied = $state(false)

  async function copyToClipboard(): Promise<void> {
    isCopied = await copyText(text)
    setTimeout(() => (isCopied = false), 1500)
  }
</script>

<button type="button" class="icon" aria-label={isCopied ? 'Copied' : label} title={label} onclick={copyToClipboard}>
  {#if isCopied}<Icon icon={Check} size={15} />{:else}<Icon icon={Copy} size={15} />{/if}
</button>
