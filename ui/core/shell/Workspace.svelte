<script lang="ts">
  import { untrack } from 'svelte'
  import { MediaQuery } from 'svelte/reactivity'
  import ChatScreen from '../chat/ChatScreen.svelte'
  import { openChat } from '../chat/open-chat.svelte.ts'
  import { chatList } from '../chats/list.svelte.ts'
  import Sidebar from '../chats/Sidebar.svelte'
  import { getDraft } from '../composer/draft.svelte.ts'
  import { outbox } from '../composer/outbox.svelte.ts'
  import { loadModuleItems } from '../modules/list.ts'
  import { finishFirstPaint } from '../components/first-paint.svelte.ts'
  import Keyed from '../components/Keyed.svelte'
  import { listStoredKeys, onStoredChange, writeStored } from '../components/local-storage.ts'
  import { registerServiceWorker } from '../offline/service-worker.ts'
  import { loadSearchDialog } from '../search/dialogs.ts'
  import { connectEventStream } from '../service/transport.svelte.ts'
  import { onEvent } from '../service/event-bus.ts'
  import { service } from '../service/status.svelte.ts'
  import { slots } from '../slots/registry.svelte.ts'
  import Banner from './Banner.svelte'
  import { keepListScrollPosition } from './list-scroll.ts'
  import Page from './Page.svelte'
  import { getChatPath, router } from './router.svelte.ts'
  import { runShortcut } from './shortcuts.ts'
  import { fitToVisualViewport } from './viewport.ts'

  const isWide = new MediaQuery('min-width: 761px')

  const chat = $derived(router.chatId ? openChat(router.chatId) : undefined)
  $effect(() => chat?.dispose)

  const initialLoads = untrack(() => [chat ?? [], chatList.startSync(), service.startSync()].flat()).map(
    ({ loaded }) => loaded,
  )
  void initialLoads[0]?.then(finishFirstPaint)
  // The event stream starts after all initial responses, from the lowest of their cursors.
  void Promise.all(initialLoads).then(connectEventStream)
  void Promise.all(initialLoads).then(loadModuleItems)
  void Promise.all(initialLoads).then(registerServiceWorker)
  // Preload the search dialog on a desktop, so that keystrokes right after Ctrl+K are not lost.
  void Promise.all(initialLoads).then(() => (isWide.current ? loadSearchDialog().catch(() => {}) : undefined))
  onEvent('reset', () => void loadModuleItems())
  outbox.resumeSending()
  onEvent('connected', () => outbox.adoptStoredMessages())
  onStoredChange((key) => outbox.applyStoredChange(key))
  onEvent('chat.deleted', ({ chatId }) => deleteStoredContent(chatId))

  function deleteStoredContent(chatId: string): void {
    getDraft(chatId).clear()
    for (const { id } of outbox.listMessages(chatId)) outbox.discardMessage(id)
    for (const key of listStoredKeys()) if (key.endsWith(`:${chatId}`)) writeStored(key, undefined)
  }

  const hasNoChats = $derived(chatList.chats?.length === 0)
  /** The path of the page that `/` shows in place of the chat list. */
  const homePath = $derived(
    router.path === '/' && chatList.hasSeveralChats
      ? slots.listItems('page').find(({ isHome }) => isHome)?.key
      : undefined,
  )
  const isListRoute = $derived(router.path === '/chats' || (router.path === '/' && !hasNoChats && !homePath))
  const isListMounted = $derived(isWide.current || isListRoute)
  const attentionCount = $derived(chatList.attentionChatIds.size)

  let wasEmpty = false
  $effect(() => {
    const latestChat = chatList.chats?.find(({ archived }) => !archived)
    // A narrow viewport stays on the list, unless the list was empty and its first chat has just been created.
    if (latestChat && isListRoute && (isWide.current || wasEmpty))
      router.go(getChatPath(latestChat.id), { replace: true })
    wasEmpty = hasNoChats
  })
</script>

<svelte:document onclick={router.handleLinkClick} onkeydown={runShortcut} />
<svelte:head><title>{attentionCount ? `(${attentionCount}) ` : ''}Backchannel</title></svelte:head>

<div class="app" {@attach fitToVisualViewport}>
  <Banner />
  <div class="panes" {@attach isListMounted && keepListScrollPosition}>
    {#if isListMounted}<Sidebar />{/if}
    {#if isWide.current || !isListRoute}
      <main>
        {#if chat}
          <Keyed value={chat}>{#snippet children(keyedChat)}<ChatScreen chat={keyedChat} />{/snippet}</Keyed>
        {:else if chatList.chats || !isListRoute}
          <Page path={homePath ?? router.path} />
        {/if}
      </main>
    {/if}
  </div>
</div>

<style>
  .app {
    position: fixed;
    inset: 0;
    display: flex;
    flex-direction: column;
    padding: env(safe-area-inset-top) env(safe-area-inset-right) 0 env(safe-area-inset-left);
  }

  .panes {
    display: flex;
    flex: 1;
    min-height: 0;
  }

  main {
    display: flex;
    flex: 1;
    flex-direction: column;
  }
</style>
