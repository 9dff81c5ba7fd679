<script lang="ts">
  import { ArrowUp, Pencil, Trash2 } from 'lucide'
  import type { QueuedMessage, QueuePreview } from '../../../plugins/contracts/index.ts'
  import type { OpenChat } from '../chat/open-chat.svelte.ts'
  import { outbox } from '../composer/outbox.svelte.ts'
  import { createAction } from '../components/action.svelte.ts'
  import { showToast } from '../components/toasts.svelte.ts'
  import { act } from '../service/transport.svelte.ts'
  import SlotOutlet from '../slots/SlotOutlet.svelte'
  import QueueEditor from './QueueEditor.svelte'
  import Icon from '../components/Icon.svelte'

  interface Props {
    chat: OpenChat
    message: QueuePreview
    onmoveup?: () => void
    ondrag: (isDragged: boolean) => void
    ondrop: () => void
  }

  let { chat, message, onmoveup, ondrag, ondrop }: Props = $props()
  let editedMessage = $state.raw<QueuedMessage>()

  const getActionInput = () => ({ chatId: chat.id, id: message.id })
  const openEditor = createAction(async () => (editedMessage = await act('queue.get', getActionInput())))
  const steerMessage = createAction(() =>
    act('queue.steer', { ...getActionInput(), expectedStopCount: outbox.getStopCount(chat) }),
  )
  const removeMessage = createAction(async () => {
    const input = getActionInput()
    await act('queue.remove', input)
    showToast('Removed from the queue.', { label: 'Undo', name: 'queue.restore', input })
  })
</script>

<li
  draggable={!editedMessage}
  ondragstart={() => ondrag(true)}
  ondragend={() => ondrag(false)}
  ondragover={(event) => event.preventDefault()}
  {ondrop}
>
  {#if editedMessage}
    <QueueEditor {chat} original={editedMessage} onclose={() => (editedMessage = undefined)} />
  {:else}
    <span class="one-line" title={message.preview}>{message.preview}</span>
    {#if message.fileCount > 0}<small class="muted">
        {message.fileCount}
        {message.fileCount === 1 ? 'file' : 'files'}
      </small>{/if}
    {#if onmoveup}
      <button class="icon" aria-label="Move up" title="Move up" onclick={onmoveup}>
        <Icon icon={ArrowUp} size={15} />
      </button>
    {/if}
    {#if message.kind}
      <SlotOutlet name="queueEntry" key={message.kind} {chat} queueEntry={{ id: message.id }} />
    {:else}
      <button class="icon" aria-label="Edit" title="Edit" onclick={openEditor}><Icon icon={Pencil} size={15} /></button>
    {/if}
    <button class="icon" aria-label="Trash" title="Trash" onclick={removeMessage}>
      <Icon icon={Trash2} size={15} />
    </button>
    {#if !message.kind}<button class="steer" title="Give it to the agent now" onclick={steerMessage}>
        Steer
      </button>{/if}
  {/if}
</li>

<style>
  span {
    flex: 1;
  }

  @media (max-width: 760px) {
    span {
      display: -webkit-box;
      line-height: 1.3;
      white-space: normal;
      overflow-wrap: anywhere;
      -webkit-box-orient: vertical;
      -webkit-line-clamp: 2;
      line-clamp: 2;
    }
  }

  small {
    flex: none;
    margin: 0 6px;
  }

  .steer {
    color: var(--accent);
    font-size: 13px;
  }
</style>
