<script lang="ts">
  import { untrack } from 'svelte'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import { createAction } from '../../core/components/action.svelte.ts'
  import { act } from '../../core/service/transport.svelte.ts'
  import AgentFields from './AgentFields.svelte'
  import { AgentForm, type AgentInfo } from './agent-form.svelte.ts'
  import { describePairingState } from './pairing-labels.ts'

  let { chat, agents, close }: { chat: OpenChat; agents: AgentInfo[]; close: () => void } = $props()
  const pairing = $derived(chat.details.pairing)
  const form = untrack(() => {
    const defaultAgent = agents.find(({ title }) => title === chat.summary?.agent) ?? agents[0]
    return new AgentForm(agents, pairing ?? { agent: defaultAgent?.name })
  })
  let address = $state(untrack(() => (pairing?.state === 'lapsed' ? '' : (pairing?.address ?? ''))))

  const isCurrentPairing = $derived(
    pairing?.state === 'verified' && pairing.agent === form.agent && address.trim() === (pairing.address ?? ''),
  )

  async function saveAndClose(sendRequest: () => Promise<unknown>): Promise<void> {
    await form.saveSetting()
    await sendRequest()
    close()
  }
  const submit = createAction(saveAndClose, { hasInlineError: true })
  const startPairing = (address?: string): Promise<unknown> =>
    act('pairing.start', { chatId: chat.id, agent: form.agent, ...form.options, address })
</script>

<p class="card small" role="status">{describePairingState(pairing)}</p>
{#if agents.length === 0}
  <p class="muted">
    No agent is available. Install Codex or Claude Code, or add one under commandAgents in the config file.
  </p>
{:else}
  <label class="field">
    Agent
    <select bind:value={() => form.agent, (agent) => form.selectAgent(agent)}>
      {#each agents as { name, title } (name)}<option value={name}>{title}</option>{/each}
    </select>
  </label>
{/if}
{#if form.selectedAgent?.canPair}
  <label class="field">
    Address of its conversation
    <input placeholder={form.selectedAgent.addressExample} autocapitalize="off" bind:value={address} />
    <span class="muted">
      It is sent one line, with nothing of this chat in it, that asks it to prove which conversation it is.
    </span>
  </label>
  {#if pairing?.earlierAddress}
    <button class="outlined" title={pairing.earlierAddress} onclick={() => (address = pairing.earlierAddress!)}>
      Fill in the address that was verified
    </button>
  {/if}
{/if}
<AgentFields {form} />
{#if form.selectedAgent?.canStart}
  <p class="muted small">
    A new conversation takes this chat over, with its goal and open messages. The current one is retired.
  </p>
{/if}
{#if submit.error}<p class="error-message" role="alert">{submit.error}</p>{/if}
<div class="button-row">
  {#if pairing}<button onclick={() => submit(() => act('pairing.remove', { chatId: chat.id }))}>Unpair</button>{/if}
  {#if form.selectedAgent?.canStart}
    <button
      class={isCurrentPairing || form.selectedAgent.canPair ? 'outlined' : 'primary'}
      onclick={() => submit(() => startPairing())}
    >
      Start a new conversation
    </button>
  {/if}
  {#if isCurrentPairing}
    <button class="primary" onclick={() => submit(() => act('pairing.update', { chatId: chat.id, ...form.options }))}>
      Save
    </button>
  {:else if form.selectedAgent?.canPair}
    <button class="primary" disabled={!address.trim()} onclick={() => submit(() => startPairing(address))}>Pair</button>
  {/if}
</div>
