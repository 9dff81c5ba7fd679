import { expect, it } from 'vitest'
import { DESKTOP, useBrowser } from '../support/browser.js'
import { startScriptedChat } from '../support/scripted-approvals.js'

const openPage = useBrowser()

it('shows usage and plan limits in the chat and in Statistics', async () => {
  const { chat, recordUsage, recordLimits } = await startScriptedChat()
  const { page, button, link } = await openPage(chat.url(), { ...DESKTOP, locale: 'en-US' })
  const context = { usedTokens: 84_000, maxTokens: 200_000 }
  await recordUsage('codex', { inputTokens: 123_456, outputTokens: 789, context })
  await recordLimits('claude-code', [{ window: 'Opus', usedPercent: 5 }])
  await button('Usage: 42% of the context used').click()
  const dialog = page.getByRole('dialog', { name: 'Usage' })
  expect(await dialog.innerText()).toMatch(/84K of 200K tokens[^]*123,456[^]*789[^]*Cost\s+Not reported/)

  await recordLimits('codex', [
    { window: '5 hours', usedPercent: 61, resetsAt: Date.now() + 9_000_000 },
    { window: '7 days', usedPercent: 99, resetsAt: Date.now() - 600_000 },
  ])
  const limitsText = await dialog.getByRole('region', { name: 'Plan limits' }).innerText()
  expect(limitsText).toMatch(/5 hours\s+61% used\s+Resets at .+, in 2 h[^]*7 days\s+Reset 10 min ago/)
  expect(limitsText).not.toMatch(/99%|Opus/)
  await button('Close').click()

  await recordUsage('claude-code', { inputTokens: 1000, outputTokens: 11, costUsd: 0.25 })
  await link('Statistics').click()
  await page.getByText(/^claude.code · Opus/i).waitFor()
  const tableText = await page.getByRole('region', { name: 'Usage' }).innerText()
  expect(tableText).toMatch(/Total\s+124K\s+800\s+\$0\.25[^]*codex\s+123K\s+789\s+Not reported/i)
})
