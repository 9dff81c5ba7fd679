import { defineConfig } from 'vitest/config'
import { BaseSequencer } from 'vitest/node'

const SLOWEST_FIRST = [
  /model\/|kit\/contracts|acp\/programs|changes\/(reading|writing)/,
  /packaging/,
  /companion\/(sending|failures)/,
  /e2e\/browser/,
  /e2e/,
  /./,
]
const getRank = ({ moduleId }) => SLOWEST_FIRST.findIndex((pattern) => pattern.test(moduleId))

/** Starts the slowest files first, so that none is left to run alone at the end. */
class SlowestFirstSequencer extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).toSorted((a, b) => getRank(a) - getRank(b))
  }
}

export default defineConfig({
  test: {
    projects: [
      { extends: true, test: { name: 'unit', include: ['test/unit/**/*.test.js'] } },
      {
        extends: true,
        test: {
          name: 'system',
          include: ['test/{integration,e2e}/**/*.test.js'],
          globalSetup: ['test/support/global-setup.js'],
          // Node loads the modules, since Vite's transform makes each use of an import a getter call. Unit tests import CSS.
          experimental: { viteModuleRunner: false, nodeLoader: false },
        },
      },
    ],
    // Test files of one worker share their modules, which saves a fifth of the run. So `vi.mock` has no effect.
    isolate: false,
    execArgv: ['--max-semi-space-size=64'],
    setupFiles: ['test/support/setup.js'],
    // Timeouts only end a hang. They allow for a shared machine at a third of its usual speed.
    testTimeout: 600_000,
    hookTimeout: 300_000,
    // Most polls make an HTTP request, so a shorter interval takes CPU time from the process that they wait for.
    expect: { poll: { timeout: 180_000, interval: 50 } },
    // Tests often wait, so three workers keep two cores busy. More would make the agents' programs miss their own timeouts.
    maxWorkers: 3,
    sequence: { sequencer: SlowestFirstSequencer },
    slowTestThreshold: 10_000,
  },
})
