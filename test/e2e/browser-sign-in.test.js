import { readlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { runBrowserCommand, startServiceWithMock, SLOW_POLL_OPTIONS } from './companion/built-service.js'
import { createBrowserConfig } from './companion/config.js'

it('signs in with no automation attached, and the automated browser then has that session', async () => {
  // Use Chromium's own flag, so that the companion behaves as it does with a display.
  const browser = { headless: false, args: [...createBrowserConfig().args, '--headless'] }
  const { site, service } = await startServiceWithMock({ signedIn: 'cookie' }, { browser })
  const listAutomationFlags = () => site.record.pages.map(({ isAutomated }) => isAutomated)
  await runBrowserCommand(service.home, ['install'])
  expect(await runBrowserCommand(service.home, ['login'])).toMatchObject({ exitCode: 0 })
  await expect.poll(listAutomationFlags, SLOW_POLL_OPTIONS).toHaveLength(1)
  expect(listAutomationFlags()).toEqual([false])

  // Neither a second login nor another call closes the sign-in window.
  expect(await service.act('browser.login')).toMatchObject({ isSigningIn: true })
  await expect(service.act('browser.refreshModels')).rejects.toThrow('sign-in window')
  await site.signInOnOpenPages()
  await expect.poll(listAutomationFlags, SLOW_POLL_OPTIONS).toEqual([false, false])

  const status = await service.act('browser.start')
  expect([status.session, status.isSigningIn]).toEqual(['signed_in', undefined])
  await expect.poll(listAutomationFlags, SLOW_POLL_OPTIONS).toEqual([false, false, true])

  // The owner can also quit the sign-in browser. Chromium's lock is a symlink to `<host>-<pid>`.
  expect(await service.act('browser.login')).toMatchObject({ isSigningIn: true, session: 'unknown' })
  await expect.poll(listAutomationFlags, SLOW_POLL_OPTIONS).toEqual([false, false, true, false])
  const pid = Number(readlinkSync(join(service.home, 'browser/profile/SingletonLock')).split('-').at(-1))
  process.kill(pid, 'SIGINT')
  await expect.poll(() => service.act('browser.status'), SLOW_POLL_OPTIONS).toMatchObject({ session: 'signed_in' })
})
