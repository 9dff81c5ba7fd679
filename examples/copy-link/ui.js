export function mount(element, host) {
  let markdownLink
  host.chat.watch(({ id, title }) => {
    markdownLink = `[${title}](${location.origin}/chats/${id})`
  })

  async function copyLink() {
    await navigator.clipboard.writeText(markdownLink)
    host.tell('Link copied.')
  }

  // The menu styles each element with the role `menuitem`, and closes when one is clicked.
  const button = Object.assign(document.createElement('button'), { role: 'menuitem', textContent: 'Copy a link' })
  button.addEventListener('click', () => copyLink().catch((error) => host.tell(error.message)))
  element.append(button)
}
