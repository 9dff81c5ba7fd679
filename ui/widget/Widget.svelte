<script lang="ts">
  import { untrack } from 'svelte'
  import { openChat } from '../core/chat/open-chat.svelte.ts'
  import { outbox } from '../core/composer/outbox.svelte.ts'
  import { dialogStack } from '../core/components/dialog-stack.svelte.ts'
  import { finishFirstPaint } from '../core/components/first-paint.svelte.ts'
  import Toast from '../core/components/Toast.svelte'
  import { connectEventStream, connection, host, setVisible } from './transport.svelte.ts'
  import WidgetChat from './WidgetChat.svelte'

  // The widget key has the prefix `<chatId>.<generation>.`.
  const [chatId, generation] = $derived(connection.key?.split('.') ?? [])
  const chat = $derived(chatId ? openChat(chatId) : undefined)
  $effect(() => {
    if (!chat) return
    untrack(() => outbox.resumeSending(chat.id))
    void chat.loaded.then(finishFirstPaint).then(connectEventStream)
  })

  let isOnScreen = $state(false)
  let visibility = $state(document.visibilityState)
  $effect(() => setVisible(isOnScreen && visibility === 'visible'))

  function observeIntersection(widget: HTMLElement): void {
    new IntersectionObserver((entries) => (isOnScreen = entries.at(-1)!.isIntersecting)).observe(widget)
  }

  /** A sandboxed iframe cannot open a window, so the host opens the link. */
  function openLink(event: MouseEvent): void {
    const url = (event.target as Element).closest('a')?.href
    if (!url) return
    event.preventDefault()
    void host.openLink({ url })
  }
</script>

<svelte:document bind:visibilityState={visibility} onclick={openLink} />

<main {@attach observeIntersection}>
  {#if connection.hasFailed}
    <p class="muted">That call failed, so there is no chat to show.</p>
  {:else if chat?.error}
    <p class="muted">{chat.error}</p>
  {:else if chat?.summary}
    <WidgetChat {chat} summary={chat.summary} isRetired={chat.summary.generation !== Number(generation)} />
  {/if}
</main>
{#if !dialogStack.top}<Toast />{/if}

<style>
  main {
    display: flex;
    flex-direction: column;
    height: 520px;
  }

  p {
    margin: auto;
    padding: 16px;
  }
</style>
