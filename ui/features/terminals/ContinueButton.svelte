<script lang="ts">
  import { History } from 'lucide'
  import type { ChatForm } from '../../../plugins/contracts/index.ts'
  import { showDialog } from '../../core/components/dialogs.ts'
  import Icon from '../../core/components/Icon.svelte'

  let { chatForm }: { chatForm: ChatForm } = $props()
</script>

<button class="outlined" onclick={() => showDialog(import('./SessionPicker.svelte'), { project: chatForm.project })}>
  <Icon icon={History} size={16} />Continue a session
</button>

<style>
  button {
    /* First in New chat, since it replaces the other fields. */
    order: -1;
    justify-self: start;
  }
</style>
