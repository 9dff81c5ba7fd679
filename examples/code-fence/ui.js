/** The fence is longer than any run of backticks in `text`, which would otherwise end the block. */
function wrapInCodeBlock(text) {
  const runLengths = (text.match(/`+/g) ?? []).map((run) => run.length)
  const fence = '`'.repeat(Math.max(2, ...runLengths) + 1)
  return `${fence}\n${text}\n${fence}`
}

export function mount(element, host) {
  const label = 'Format as code'
  const button = Object.assign(document.createElement('button'), {
    className: 'icon',
    textContent: '{ }',
    title: label,
    ariaLabel: label,
  })
  button.addEventListener('click', () => {
    host.chat.draft = wrapInCodeBlock(host.chat.draft)
  })
  element.append(button)
}
