import { UnsentError } from '../errors.ts'
import { readComposer } from './readers/composer.ts'
import { createPageReader } from './tab.ts'
import type { PageSession } from './page-session.ts'
import { buildMatchers } from './matchers.ts'

/** The dialog may be in a frame of the same origin. */
async function findConfirmation({ tab, job }: PageSession) {
  const { origin } = job.settings.launch
  const frames = tab.page.frames().filter((frame) => frame.url().startsWith(origin) || frame.url().startsWith('about:'))
  for (const frame of frames) {
    const pageReader = createPageReader(frame, buildMatchers(job.settings))
    const button = await pageReader.findElement(readComposer, ({ confirmStop }) => confirmStop).catch(() => undefined)
    if (button) return button
  }
  return undefined
}

/** Each click on Stop or its confirmation gets the full `timeouts.stop`. Never presses Escape. */
export async function stopResponse(pageSession: PageSession): Promise<void> {
  const { job, readPage, findElement, waitUntil, clickElement, timeouts } = pageSession
  const enterStopPhase = (phase: string): void => job.enterPhase(phase, timeouts.stop + 2 * timeouts.control)
  const hasConfirmationDialog = async (): Promise<boolean> => !!(await findConfirmation(pageSession))
  const hasEnded = async (): Promise<boolean> =>
    !(await readPage(readComposer)).isGenerating && !(await hasConfirmationDialog())
  // The click can fail, because the button is removed when the response ends.
  const tryClick = (button: Parameters<typeof clickElement>[0]): Promise<boolean> =>
    clickElement(button).catch(() => false)

  for (const phaseSuffix of ['', ' again']) {
    enterStopPhase(`Stopping the last response${phaseSuffix}`)
    if (!(await hasConfirmationDialog())) await tryClick(findElement(readComposer, ({ stop }) => stop))
    await waitUntil(async () => (await hasConfirmationDialog()) || hasEnded(), timeouts.stop)
    if (await hasConfirmationDialog()) {
      enterStopPhase(`Confirming the stop${phaseSuffix}`)
      await tryClick(findConfirmation(pageSession))
      await waitUntil(hasEnded, timeouts.stop)
    }
    if (await hasEnded()) return
  }
  pageSession.tab.isStale = true
  throw new UnsentError('failed', 'The last response did not stop. The next attempt reloads the page.')
}
