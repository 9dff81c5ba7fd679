// Installs the programs that the tests run, in addition to the product's own dependencies.
import { existsSync } from 'node:fs'
import { findChromium, findProgram } from '../test/support/programs.js'
import './ready.js'
import { installDependencies, runStep } from './steps.js'

installDependencies('test/agents', 'Installing the agent programs')

const PROGRAMS = [
  {
    path: findChromium(),
    debianPackages: 'chromium chromium-headless-shell fonts-liberation',
    installCommand: 'npx playwright-core install chromium',
  },
  { path: findProgram('apprise'), debianPackages: 'apprise', installCommand: 'pipx install apprise' },
  { path: findProgram('tmux'), debianPackages: 'tmux', installCommand: 'brew install tmux' },
]
const missingPrograms = PROGRAMS.filter(({ path }) => !path)

if (missingPrograms.length > 0 && existsSync('/etc/debian_version') && findProgram('apt-get')) {
  const packages = missingPrograms.map(({ debianPackages }) => debianPackages).join(' ')
  const needsSudo = process.getuid?.() !== 0
  if (needsSudo) {
    console.error(`The tests need these system packages: ${packages}.`)
    console.error('They will be installed with `sudo apt-get`. To install them yourself instead, press Ctrl-C.')
  }
  const apt = `${needsSudo ? 'sudo ' : ''}env DEBIAN_FRONTEND=noninteractive apt-get -qq`
  runStep(`Installing ${packages}`, `${apt} update && ${apt} install -y --no-install-recommends ${packages}`)
} else {
  for (const { installCommand } of missingPrograms) runStep(`Running \`${installCommand}\``, installCommand)
}
