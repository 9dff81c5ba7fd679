import type { DomElement } from '../dom.ts'
import type { DomHelpers } from '../dom-helpers.ts'

/** Requires exactly one button labelled Refresh, because the adjacent button is Delete. */
export function readConnectorSettings(
  { window, queryNamed, queryVisible, isInside, isEnabled, getLabel, normalizeText, equalsPhrase }: DomHelpers,
  path: string,
) {
  const isSpinning = (button: DomElement) =>
    button.getAnimations({ subtree: true }).some(({ effect }) => effect?.getTiming().iterations === Infinity)
  const isIdle = (button: DomElement) => isEnabled(button) && !button.matches('[aria-busy=true]') && !isSpinning(button)
  const buttons = window.location.pathname === path ? queryVisible('button') : []
  const matches = buttons.filter(
    (button) => equalsPhrase(getLabel(button), 'refresh') && !isInside(button, 'sidebar', 'dialog', 'alert'),
  )
  return {
    idleRefreshButton: matches.length === 1 && isIdle(matches[0]!) ? matches[0] : undefined,
    alerts: queryNamed('alert')
      .map((alert) => normalizeText(alert.textContent))
      .filter(Boolean),
  }
}
