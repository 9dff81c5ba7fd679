// The time to open the Changes screen and a diff, from the click to the frame that shows them, and the size of their DOM.
import { launchChromium } from '../support/chromium.js'
import { createGitRepository } from '../support/git.js'
import { createDataDirectory, getMedian, startService } from './harness.js'

const RUN_COUNT = 5
const FILE_COUNT = 1000
const VIEWPORTS = { '390x844': { width: 390, height: 844 }, '1280x800': { width: 1280, height: 800 } }

const generateSource = (lineCount, operator) =>
  Array.from(
    { length: lineCount },
    (_, index) => `export const value${index} = compute('${index}') ${operator} 1\n`,
  ).join('')

/** Every line of `generateFiles(…, '+')` differs from that of `generateFiles(…, '-')`. */
function generateFiles(lineCount, operator) {
  const smallFiles = Array.from({ length: FILE_COUNT - 1 }, (_, index) => [
    `src/${index + 1}.ts`,
    generateSource(5, operator),
  ])
  return { ...Object.fromEntries(smallFiles), 'src/10-large.ts': generateSource(lineCount / 2, operator) }
}

/** Runs in the page. `expectedText` is in a visible element of the result. */
async function timeClick({ selector, label, resultSelector, expectedText }) {
  const findElement = (query, text) =>
    [...document.querySelectorAll(query)].find(
      (element) => element.textContent.includes(text) && element.checkVisibility({ visibilityProperty: true }),
    )
  const start = performance.now()
  findElement(selector, label).click()
  while (!findElement(resultSelector, expectedText)) await new Promise(requestAnimationFrame)
  await new Promise((resolve) => setTimeout(resolve))
  return { ms: performance.now() - start, elementCount: document.querySelectorAll('dialog *').length }
}

/** `lineCount` is the length of the large diff. Each run has a fresh browser profile, so it includes fetching the code. */
export async function timeDiffs(lineCount = 20_000) {
  const repository = createGitRepository(generateFiles(lineCount, '+'), (cleanup) => process.on('exit', cleanup))
  const service = await startService(createDataDirectory({ projects: { app: repository.directory } }))
  const { chatId } = await service.act('chat.create', { project: 'app' })
  await service.act('changes.list', { chatId })
  repository.writeFiles(generateFiles(lineCount, '-'))
  const steps = {
    [`${FILE_COUNT} changed files`]: {
      selector: 'header button',
      label: 'Changes on',
      resultSelector: 'dialog nav button',
      expectedText: 'large.ts',
    },
    [`a diff of ${lineCount} lines`]: {
      selector: 'dialog nav button',
      label: 'large.ts',
      resultSelector: 'dialog code',
      expectedText: 'value10 ',
    },
  }
  const browser = await launchChromium()
  const rows = {}
  for (const [size, viewport] of Object.entries(VIEWPORTS)) {
    const samples = []
    for (let run = 0; run < RUN_COUNT; run++) {
      const page = await browser.newPage({ viewport })
      await page.goto(service.getAppUrl(`/chats/${chatId}`))
      await page.getByRole('button', { name: /^Changes on/ }).waitFor()
      for (const [name, step] of Object.entries(steps))
        samples.push({ name, ...(await page.evaluate(timeClick, step)) })
      await page.close()
    }
    for (const [name, runs] of Map.groupBy(samples, (sample) => sample.name)) {
      rows[`${name}, ${size}`] = {
        opening: getMedian(runs.map(({ ms }) => ms)),
        'opening, slowest': Math.round(Math.max(...runs.map(({ ms }) => ms))),
        'DOM elements': getMedian(runs.map(({ elementCount }) => elementCount)),
      }
    }
  }
  await browser.close()
  await service.stop()
  return rows
}
