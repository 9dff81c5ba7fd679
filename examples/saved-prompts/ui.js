const SETTING_KEY = 'pluginConfig.saved-prompts.prompts'

const createButton = (textContent, title, onclick) =>
  Object.assign(document.createElement('button'), { textContent, title, onclick, className: 'outlined' })

export async function mount(element, host) {
  const loadPrompts = async () => (await host.act('settings.get')).settings.find(({ key }) => key === SETTING_KEY).value

  async function savePrompt() {
    await host.act('settings.set', {
      key: SETTING_KEY,
      value: [...new Set([...(await loadPrompts()), host.message.text])],
    })
  }

  async function renderPrompts() {
    const createInsertHandler = (prompt) => () =>
      (host.chat.draft = [host.chat.draft, prompt].filter(Boolean).join('\n\n'))
    element.replaceChildren(
      ...(await loadPrompts()).map((prompt) =>
        createButton(prompt.replace(/^(.{20,36})\s.{4,}/s, '$1…'), prompt, createInsertHandler(prompt)),
      ),
    )
  }

  if (host.slot === 'aboveComposer') {
    element.style.cssText = 'display: flex; gap: 6px; overflow-x: auto'
    host.on('service.changed', renderPrompts)
    await renderPrompts()
  } else if (host.message.role === 'user') {
    element.append(createButton('☆', 'Save as a prompt', () => savePrompt().catch((error) => host.tell(error.message))))
  }
}
