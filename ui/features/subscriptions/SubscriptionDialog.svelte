<script lang="ts">
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import { createAction } from '../../core/components/action.svelte.ts'
  import CopyableText from '../../core/components/CopyableText.svelte'
  import Dialog from '../../core/components/Dialog.svelte'
  import type { DialogProps } from '../../core/components/dialogs.ts'
  import { formatDateTime } from '../../core/components/time.svelte.ts'
  import { act } from '../../core/service/transport.svelte.ts'

  let { chat, close }: { chat: OpenChat } & DialogProps = $props()
  const subscription = $derived(chat.details.subscription)
  const stateKey = $derived(`${chat.summary?.generation} ${subscription?.expiresAt}`)
  let promptState = $state<{ prompt: string; stateKey: string }>()
  // A prompt is hidden once ChatGPT has used it, and after a handoff, which invalidates its handle.
  const prompt = $derived(promptState?.stateKey === stateKey ? promptState.prompt : undefined)

  const submit = createAction((sendRequest: () => Promise<void>) => sendRequest(), { hasInlineError: true })

  async function createPrompt(): Promise<void> {
    promptState = { stateKey, ...(await act('subscription.createPrompt', { chatId: chat.id })) }
  }

  async function endSubscription(): Promise<void> {
    await act('subscription.end', { chatId: chat.id })
    close()
  }
</script>

<Dialog title="Wake by events" {close}>
  <p class="card small" role="status">
    {#if subscription}
      Subscribed until {formatDateTime(subscription.expiresAt)}, or longer if ChatGPT renews it. Events go to
      {subscription.host}.
    {:else}
      Not subscribed.
    {/if}
  </p>
  <p>
    A ChatGPT Work chat can subscribe to this chat, and is then woken with no browser. An event carries none of your
    text. For an ordinary ChatGPT chat, use Agent and pairing.
  </p>
  {#if prompt}
    <div>
      Paste this line into this chat's ChatGPT conversation. Its subscription replaces the chat's pairing.
      <CopyableText text={prompt} />
    </div>
  {/if}
  {#if submit.error}<p class="error-message" role="alert">{submit.error}</p>{/if}
  <div class="button-row">
    {#if subscription}<button class="outlined" onclick={() => submit(endSubscription)}>End subscription</button>{/if}
    {#if !prompt}
      <button class={subscription ? 'outlined' : 'primary'} onclick={() => submit(createPrompt)}>Get the line</button>
    {/if}
  </div>
</Dialog>

<style>
  .card {
    overflow-wrap: anywhere;
  }
</style>
