import { sidebar } from '../chats/grouping.svelte.ts'
import { startNewChat } from '../chats/new-chat.ts'
import { showDialog } from '../components/dialogs.ts'
import { isApple, isComposing } from '../components/keys.ts'
import { showSearchDialog } from '../search/dialogs.ts'
import { service } from '../service/status.svelte.ts'
import { getChatPath, router } from './router.svelte.ts'

function openAdjacentChat(offset: number): void {
  const chatIds = sidebar.sections
    .filter(({ key }) => key !== 'archived')
    .flatMap(({ chats }) => chats.map(({ id }) => id))
  const currentIndex = chatIds.indexOf(router.chatId ?? '')
  const nextChatId = chatIds.at((currentIndex < 0 ? Math.min(offset, 0) : currentIndex + offset) % chatIds.length)
  if (nextChatId) router.go(getChatPath(nextChatId))
}

export const showShortcuts = (): Promise<void> => showDialog(import('./Shortcuts.svelte'), {})

/** Keyed by key combination. `Mod` is ⌘ on Apple platforms and Ctrl elsewhere. */
export const SHORTCUTS: Record<string, { description: string; run: () => unknown }> = {
  'Mod+K': { description: 'Switch chats, or search all', run: () => showSearchDialog() },
  'Mod+Shift+F': { description: 'Search this chat', run: () => showSearchDialog(router.chatId) },
  'Alt+ArrowUp': { description: 'Previous chat', run: () => openAdjacentChat(-1) },
  'Alt+ArrowDown': { description: 'Next chat', run: () => openAdjacentChat(1) },
  'Mod+Shift+O': { description: 'New chat', run: () => service.mayProvide('pairing@2') && startNewChat() },
  'Mod+,': { description: 'Settings', run: () => router.go('/settings') },
  'Mod+/': { description: 'These shortcuts', run: showShortcuts },
}

export function runShortcut(event: KeyboardEvent): void {
  if (!event.key || isComposing(event)) return
  const key = event.key.length === 1 ? event.key.toUpperCase() : event.key
  // Many keyboard layouts need Shift for punctuation, so Shift counts only with a letter or a named key.
  const isShifted = event.shiftKey && /^[A-Z]/.test(key)
  const parts = [(isApple ? event.metaKey : event.ctrlKey) && 'Mod', event.altKey && 'Alt', isShifted && 'Shift', key]
  const shortcut = SHORTCUTS[parts.filter(Boolean).join('+')]
  if (!shortcut) return
  event.preventDefault()
  if (!event.repeat && !document.querySelector('dialog')) shortcut.run()
}
