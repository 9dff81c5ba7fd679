<script lang="ts">
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import Dialog from '../../core/components/Dialog.svelte'
  import type { DialogProps } from '../../core/components/dialogs.ts'
  import { act } from '../../core/service/transport.svelte.ts'
  import type { AgentInfo } from './agent-form.svelte.ts'
  import PairingForm from './PairingForm.svelte'

  let { chat, close }: { chat: OpenChat } & DialogProps = $props()

  /** An agent that pairs itself, as by a subscription, is listed only in the chat that it has. */
  const isSelectable = ({ name, canStart, canPair }: AgentInfo): boolean =>
    canStart || canPair || name === chat.details.pairing?.agent
</script>

<Dialog title="Agent and pairing" {close} isSticky>
  {#await act('agent.list', {}) then { agents }}
    <PairingForm {chat} agents={agents.filter(isSelectable)} {close} />
  {:catch error}
    <p class="error-message" role="alert">{error.message}</p>
  {/await}
</Dialog>
