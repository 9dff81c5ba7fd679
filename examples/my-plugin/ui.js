// The browser loads this file uncompiled, so it must be JavaScript. JSDoc comments provide the types.

/**
 * @param {HTMLElement} element
 * @param {import('backchannel/contracts').UiHost} host
 */
export function mount(element, host) {
  const { chat } = host
  if (!chat) return

  const button = document.createElement('button')
  button.className = 'muted small'
  button.title = 'Reset the word count'
  button.onclick = () => host.act('my-plugin.reset', { chatId: chat.id }).catch((error) => host.tell(error.message))
  element.append(button)

  chat.watch((_, details) => {
    button.textContent = `Words: ${Number(details['my-plugin'])}`
  })
  host.on('my-plugin.cleared', (/** @type {{ chatId: string, wordCount: number }} */ { chatId, wordCount }) => {
    if (chatId === chat.id) host.tell(`Word count reset from ${wordCount}.`)
  })
}
