// A temporary HOME for the service and the commands, so that they read and change nothing of the developer's.
import { symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import which from 'which'
import { GIT_ENVIRONMENT } from '../support/git.js'
import { createDataDirectory } from './harness.js'

/** Mocked, because the real programs would change this computer and add their own run time. */
const MOCKED_PROGRAMS = ['systemctl', 'launchctl', 'claude', 'codex']

export function createMockHome() {
  const homeDirectory = createDataDirectory()
  for (const name of MOCKED_PROGRAMS) writeFileSync(join(homeDirectory, name), '#!/bin/sh\n', { mode: 0o755 })
  for (const name of ['git', 'ps']) symlinkSync(which.sync(name), join(homeDirectory, name))
  return { homeDirectory, env: { HOME: homeDirectory, PATH: homeDirectory, ...GIT_ENVIRONMENT } }
}
