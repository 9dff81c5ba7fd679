<script lang="ts">
  import Composer from '../composer/Composer.svelte'
  import ScreenHeader from '../components/ScreenHeader.svelte'
  import OfflineChat from '../offline/OfflineChat.svelte'
  import QueueBar from '../queue/QueueBar.svelte'
  import { act } from '../service/transport.svelte.ts'
  import { router } from '../shell/router.svelte.ts'
  import SlotOutlet from '../slots/SlotOutlet.svelte'
  import Transcript from '../transcript/Transcript.svelte'
  import AgentNotice from './AgentNotice.svelte'
  import ChatHeader from './ChatHeader.svelte'
  import ChatNotices from './ChatNotices.svelte'
  import Dock from './Dock.svelte'
  import type { OpenChat } from './open-chat.svelte.ts'

  let { chat }: { chat: OpenChat } = $props()
  let transcript = $state<Transcript>()
  let visibility = $state(document.visibilityState)

  const isUnread = $derived(chat.summary?.unread)
  const loadedSeq = $derived(chat.window.lastSeq)
  $effect(() => {
    // While navigating to a search hit (`router.seq`), the latest page is loaded but not displayed.
    if (!isUnread || visibility !== 'visible' || router.seq) return
    // On failure the chat stays unread, which is the safe default.
    act('chat.markRead', { chatId: chat.id, seq: loadedSeq }).catch(() => {})
  })
</script>

<svelte:document bind:visibilityState={visibility} />

{#if chat.summary}
  {const summary = $derived(chat.summary)}
  <ChatHeader {chat} {summary} />
  <Transcript {chat} {summary} bind:this={transcript}>
    {#snippet actions(message)}<SlotOutlet name="messageActions" {chat} {message} />{/snippet}
    {#snippet renderer(message, fallback)}<SlotOutlet
        name="entry"
        key={message.kind}
        {chat}
        {message}
        {fallback}
      />{/snippet}
    {#snippet start()}<SlotOutlet name="transcriptStart" {chat} />{/snippet}
    {#snippet afterEntry(message)}<SlotOutlet name="afterEntry" {chat} {message} />{/snippet}
  </Transcript>
  <Dock>
    <AgentNotice {summary} />
    <ChatNotices {chat} />
    <SlotOutlet name="aboveComposer" {chat} />
    <QueueBar {chat} {summary} />
    <SlotOutlet name="draft" {chat} />
    {#snippet composer()}
      <Composer {chat} {summary} onsend={() => transcript?.showLatest()}>
        <SlotOutlet name="composerTools" {chat} />
      </Composer>
    {/snippet}
  </Dock>
{:else if chat.error && !chat.isGone}
  <OfflineChat {chat} />
{:else if chat.error}
  <ScreenHeader><h1>Chat not available</h1></ScreenHeader>
  <p class="unavailable muted">{chat.error} <a href="/chats">Go to your chats</a></p>
{/if}

<style>
  .unavailable {
    margin: auto;
    padding: 24px;
  }
</style>
