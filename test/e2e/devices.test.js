import { expect, it } from 'vitest'
import { listAccessibilityViolations } from '../support/accessibility.js'
import { PHONE, useBrowser } from '../support/browser.js'
import { runBackchannel, startBuiltService } from '../support/built.js'
import { createTempDirectory } from '../support/directories.js'
import { createPng } from '../support/images.js'
import { createMockTailscale } from '../support/mock-tailscale.js'

const openPage = useBrowser()
const IPHONE_USER_AGENT =
  'Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) Version/18.0 Mobile/15E148 Safari/604.1'

async function expectAccessible(page) {
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme })
    expect(await listAccessibilityViolations(page)).toEqual([])
  }
}

it('pairs a phone by one link, revokes it alone, and returns its draft when it pairs again', async () => {
  const service = await startBuiltService({}, { PATH: createMockTailscale().path, HOME: createTempDirectory() })
  const { origin, port } = service.owner()
  const runCommand = async (...args) => (await runBackchannel(service.home, 'device', ...args)).stdout
  const chat = await service.openChat()
  await chat.call('chat_write', {
    message: 'A picture',
    files: [{ name: 'a.png', base64: (await createPng()).toString('base64') }],
  })

  // The first browser uses the link that `serve` printed.
  const firstBrowser = await openPage(/http\S+#pair=\S+/.exec(service.printed())[0], PHONE)
  await firstBrowser.link('Settings').click()
  await firstBrowser.link('Devices').click()
  await firstBrowser.expectVisibleText(`tailscale serve --bg ${port}`)
  await firstBrowser.expectVisibleText('config set publicUrl https://desk.tail1234.ts.net')
  await firstBrowser.button('Pair a device').click()
  await firstBrowser.page.getByRole('img', { name: 'QR code' }).waitFor()
  await expectAccessible(firstBrowser.page)
  const pairingUrl = await firstBrowser.page.getByRole('dialog').locator('code').innerText()

  const phone = await openPage(pairingUrl, { ...PHONE, userAgent: IPHONE_USER_AGENT })
  await firstBrowser.expectVisibleText('Paired “Safari on iPhone”.')
  await phone.link('Settings').waitFor()
  expect(phone.page.url()).not.toContain('#')
  await phone.page.goto(`${origin}/chats/${chat.chatId}`)
  const image = phone.entry('A picture').locator('img')
  await expect.poll(() => image.evaluate(({ naturalWidth }) => naturalWidth)).toBeGreaterThan(0)
  await phone.composer.fill('draft secret')

  await firstBrowser.button('Rename Safari on iPhone').click()
  await firstBrowser.page.getByLabel('Name', { exact: true }).fill('Phone')
  await firstBrowser.button('Save').click()
  await firstBrowser.button('Revoke Phone').waitFor()
  await expectAccessible(firstBrowser.page)
  await firstBrowser.button('Revoke Phone').click()
  await firstBrowser.button('Revoke').waitFor()
  await expectAccessible(firstBrowser.page)
  await firstBrowser.button('Revoke').click()
  await firstBrowser.button('Revoke Phone').waitFor({ state: 'detached' })
  await phone.expectVisibleText('You are signed out')
  expect(await phone.page.evaluate(() => JSON.stringify(localStorage))).not.toMatch(/secret|:token|encryption-key/)

  const input = phone.page.getByLabel('Pairing code')
  await input.fill(pairingUrl)
  await phone.button('Open').click()
  await phone.expectVisibleText('incorrect, already used or expired')
  await expectAccessible(phone.page)
  const pairOutput = await runCommand('pair')
  expect(pairOutput).toContain('█')
  await input.fill(/enter (\S+)/.exec(pairOutput)[1].toLowerCase())
  await phone.button('Open').click()
  await expect.poll(() => phone.composer.inputValue()).toBe('draft secret')

  await firstBrowser.page.goto(pairingUrl)
  await firstBrowser.expectVisibleText('This device is already paired.')
  expect((await runCommand('list')).split('\n')).toEqual([
    expect.stringMatching(/^\w{12} {2}Chrome on .* last seen /),
    expect.stringContaining('Safari on iPhone'),
  ])
  expect(await runCommand('revoke', 'safari on iphone')).toBe('Revoked "Safari on iPhone".')
  await phone.expectVisibleText('You are signed out')
})
