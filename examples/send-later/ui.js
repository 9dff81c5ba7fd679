const DELAY_MINUTES = { 'in 10 minutes': 10, 'in an hour': 60, 'in 5 hours': 300, 'this time tomorrow': 1440 }

export function mount(element, { chat, act, tell }) {
  const list = document.createElement('div')
  const picker = Object.assign(document.createElement('select'), { ariaLabel: 'Send later' })
  picker.append(
    new Option('Send later…', ''),
    ...Object.entries(DELAY_MINUTES).map(([name, minutes]) => new Option(name, minutes)),
  )
  element.append(list, picker)
  const showError = (error) => tell(error.message)

  picker.onchange = () => {
    const text = chat.draft
    const at = Date.now() + picker.value * 60_000
    picker.value = ''
    if (!text.trim()) return tell('Write the message first.')
    act('later.add', { chatId: chat.id, id: `${Math.random()}`, at, text }).then(() => {
      if (chat.draft === text) chat.draft = ''
    }, showError)
  }

  function createRow({ id, at, text }) {
    const row = Object.assign(document.createElement('p'), { className: 'small' })
    const cancelButton = Object.assign(document.createElement('button'), {
      textContent: 'Cancel',
      className: 'outlined',
    })
    cancelButton.onclick = () => act('later.cancel', { chatId: chat.id, id }).catch(showError)
    const label = Object.assign(document.createElement('span'), {
      className: 'one-line',
      textContent: `${new Date(at).toLocaleString()}: ${text}`,
    })
    row.style.cssText =
      'display: flex; align-items: center; justify-content: space-between; gap: 8px; margin-bottom: 4px'
    row.append(label, cancelButton)
    return row
  }
  chat.watch((_, { later }) => list.replaceChildren(...later.map(createRow)))
}
