import sharp from 'sharp'
import { expect, it } from 'vitest'
import { DESKTOP, PHONE, useBrowser } from '../support/browser.js'
import { startService } from '../support/service.js'
import { buildFallingQuotes, repeatTo } from '../unit/ui/markdown-support.js'

const openPage = useBrowser()

const getDirection = (locator) => locator.evaluate((element) => getComputedStyle(element).direction)

it('shows technical text unaltered, each block in its direction, and the end of a long question', async () => {
  const chat = await (await startService()).openChat(buildFallingQuotes(26))
  const technicalText = "grep 'foo\\|bar' \\\nignore **/dist and src/**/*.test.ts\n\\[\n- c\n\\]"
  const code = repeatTo('const text = "a"\n\n', 7000).trim()
  const messages = [
    technicalText,
    '# שלום\n- פריט\n\n- item',
    '见 https://example.com/a/7，再试一次。',
    `\`\`\`js\n${code}\n\`\`\``,
  ]
  for (const message of messages) await chat.call('chat_write', { message })
  const question = `${repeatTo('_private_1 *args ', 79_000)}\n\nShall I **deploy** now?`
  await chat.call('chat_write', { message: question, options: ['Yes', 'No'] })

  const { page, entry, isInView } = await openPage(chat.url(), PHONE)
  expect(await isInView(page.getByRole('log').getByText('Shall I deploy now?'))).toBe(true)
  expect(await entry('line 25').innerText()).toContain('line 0')
  expect(await entry('grep').locator('.markdown').innerText()).toBe(technicalText)
  const blocks = await entry('שלום').locator('h2, li').all()
  expect(await Promise.all(blocks.map(getDirection))).toEqual(['rtl', 'rtl', 'ltr'])
  expect(await entry('再试').getByRole('link').getAttribute('href')).toBe('https://example.com/a/7')
  await page.locator('pre').scrollIntoViewIfNeeded()
  await page.locator('.hljs-keyword').first().waitFor()
  expect(await page.locator('pre').textContent()).toBe(code)
})

it('pages search hits once for a double click, and scrolls to and marks a hit in a long message', async () => {
  const chat = await (await startService()).openChat('Hello.')
  const filler = repeatTo('A line of the cafeteria report.\n\n', 20_000)
  await chat.call('chat_write', { message: `${filler}\n\nMeet at the **Café** today.\n\n${filler}` })
  for (let index = 0; index < 55; index++) await chat.call('chat_write', { message: `Step ${index}` })

  const { page, button, isInView, composer } = await openPage(chat.url(), DESKTOP)
  await composer.press('Control+k')
  const query = page.getByRole('combobox', { name: 'Search for' })
  await query.fill('step')
  const hits = page.getByRole('option')
  await expect.poll(() => hits.count()).toBe(50)
  // Scripted clicks are not cancelled as a double click, so both reach the handler.
  await button('Show earlier matches').evaluate((element) => [element.click(), element.click()])
  await expect.poll(() => hits.count()).toBe(55)

  await query.fill('cafe today')
  await hits.filter({ hasText: 'Meet at' }).click()
  const markElements = page.getByRole('log').locator('mark')
  await expect.poll(() => markElements.allInnerTexts()).toEqual(['Café', 'today'])
  await expect.poll(() => isInView(markElements.first())).toBe(true)
})

it("shows an agent's transparent image in dark mode, and its text files as bounded text", async () => {
  const chat = await (await startService()).openChat()
  const transparentImage = sharp({ create: { width: 400, height: 200, channels: 4, background: '#0000' } })
  const markup = '<script>document.title = "ran"</script>\n# 报告'
  const files = [
    { name: 'plot.png', base64: (await transparentImage.png().toBuffer()).toString('base64') },
    { name: 'page.html', base64: Buffer.from(`\uFEFF${markup}`, 'utf16le').toString('base64') },
    { name: 'big.log', text: `x${'é'.repeat(200_000)}` },
  ]
  await chat.call('chat_write', { message: 'Results.', files })
  const { page, button, expectVisibleText } = await openPage(chat.url(), { ...DESKTOP, colorScheme: 'dark' })

  async function expectLightBackground(image) {
    await expect.poll(() => image.evaluate(({ naturalWidth }) => naturalWidth)).toBe(400)
    const { channels } = await sharp(await image.screenshot()).stats()
    expect(channels[0].mean).toBeGreaterThan(128)
  }
  await expectLightBackground(page.locator('figure img'))
  await button('View plot.png').click()
  await expectLightBackground(page.locator('dialog img'))
  await button('Close').click()

  await button('View page.html').click()
  expect(await page.locator('dialog pre').textContent()).toBe(markup)
  await button('Close').click()
  await button('View big.log').click()
  await expectVisibleText('Showing the first')
  expect((await page.locator('dialog pre').textContent()) === `x${'é'.repeat(131_071)}`).toBe(true)
})
