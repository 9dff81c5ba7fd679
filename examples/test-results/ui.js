export function mount(element, host) {
  const { passed, failed } = host.message.data
  const heading = document.createElement('strong')
  heading.textContent = failed > 0 ? `${failed} failed` : 'All passed'
  heading.style.color = failed > 0 ? 'var(--bad)' : 'var(--accent)'

  const meter = Object.assign(document.createElement('meter'), { max: passed + failed, value: passed })
  meter.ariaLabel = 'Passed tests'
  meter.style.cssText = 'display: block; width: 200px; max-width: 100%'

  const caption = Object.assign(document.createElement('div'), { className: 'muted small' })
  caption.textContent = `${passed} of ${passed + failed} tests`
  element.append(heading, meter, caption)
}
