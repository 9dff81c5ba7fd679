// A connector settings page. Only its path and four buttons are documented: see "Unverified assumptions" in README.md.
import { renderButton, h } from './dom.js'
import { bootData, setState, createClickRecorder, state } from './state.js'
import { translate } from './translations.js'

async function refreshConnector(connector) {
  setState({ refresh: 'running' })
  const request = { method: 'POST', body: JSON.stringify(connector) }
  const response = await fetch('/backend-api/aip/connectors/mcp/sync_actions', request).catch(() => {})
  setState({ refresh: response?.ok ? 'done' : 'failed' })
}

function renderRefreshButton(connector) {
  const isRunning = state.refresh === 'running'
  const isSpinning = isRunning && state.switches.refreshIndicator === 'spinner'
  return renderButton(
    { disabled: isRunning && !isSpinning, onclick: () => refreshConnector(connector) },
    isSpinning && h('span', { class: 'tick spinner' }),
    translate('Refresh'),
  )
}

export function renderConnectorSettings() {
  const { connectors, refresh } = state.switches
  const connector = connectors.find(({ id }) => id === bootData.settingsAppId)
  if (!connector) return h('h1', {}, translate('Not found'))
  return [
    h('h1', {}, connector.name),
    h(
      'div',
      { class: 'box row' },
      renderButton({ onclick: createClickRecorder('edit') }, translate('Edit name')),
      renderButton({ onclick: createClickRecorder('edit') }, translate('Edit description')),
      refresh !== 'missing' && renderRefreshButton(connector),
      refresh === 'duplicate' && renderButton({ onclick: createClickRecorder('other-refresh') }, translate('Refresh')),
      renderButton({ class: 'danger', onclick: createClickRecorder('delete') }, translate('Delete')),
    ),
    state.refresh === 'failed' && h('div', { role: 'alert' }, translate('Error refreshing actions')),
  ]
}
