import { Archive, ArchiveRestore, Copy, Download, Pin, PinOff, Search, Settings2, Trash2 } from 'lucide'
import type { ChatSummary } from '../../../plugins/contracts/index.ts'
import { copyText } from '../components/clipboard.ts'
import { showDialog } from '../components/dialogs.ts'
import type { MenuItemProps } from '../components/MenuItem.svelte'
import { showToast } from '../components/toasts.svelte.ts'
import { showSearchDialog } from '../search/dialogs.ts'
import { act } from '../service/transport.svelte.ts'
import { service } from '../service/status.svelte.ts'
import { downloadMarkdown, exportTranscript } from '../transcript/export.ts'
import type { OpenChat } from './open-chat.svelte.ts'

export function buildChatMenu(chat: OpenChat, summary: ChatSummary): MenuItemProps[] {
  const { id: chatId, title, pinned, archived } = summary

  async function copyTranscript(): Promise<void> {
    const isCopied = await copyText(await exportTranscript(summary))
    if (isCopied) showToast('The whole transcript is copied.')
  }

  const searchItem = { label: 'Search this chat', icon: Search, run: () => showSearchDialog(chatId) }
  return [
    ...(service.mayProvide('search@1') ? [searchItem] : []),
    { label: 'Copy the transcript', icon: Copy, run: copyTranscript },
    {
      label: 'Download the transcript',
      icon: Download,
      run: async () => downloadMarkdown(title, await exportTranscript(summary)),
    },
    {
      label: 'Rename and settings',
      icon: Settings2,
      run: () => showDialog(import('./ChatSettings.svelte'), { chat }),
    },
    {
      label: pinned ? 'Unpin' : 'Pin',
      icon: pinned ? PinOff : Pin,
      run: () => act('chat.pin', { chatId, pinned: !pinned }),
    },
    {
      label: archived ? 'Unarchive' : 'Archive',
      icon: archived ? ArchiveRestore : Archive,
      run: () => act('chat.archive', { chatId, archived: !archived }),
    },
    {
      label: 'Delete',
      icon: Trash2,
      isDangerous: true,
      run: () => showDialog(import('./DeleteChat.svelte'), { chat: summary }),
    },
  ]
}
