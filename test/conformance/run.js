// Runs the official MCP conformance suite against the built service. Until that is installed, this script needs only Node.
import { spawnSync } from 'node:child_process'
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { installDependencies } from '../../scripts/steps.js'
import { REVISIONS, getExclusionReason } from './scenarios.js'

const resolvePath = (path) => join(import.meta.dirname, path)

await import('../../scripts/ready.js')
installDependencies('test/conformance', 'Installing the conformance suite', '--loglevel=error')
const { createDataDirectory, startService } = await import('../bench/harness.js')

/** Each scenario of a revision with its checks, as the suite saved them. */
function runSuite(url, revision, outputDirectory) {
  const suite = resolvePath('node_modules/@modelcontextprotocol/conformance/dist/index.js')
  const args = [suite, 'server', '--url', url, '--requirements', revision, '--output-dir', outputDirectory]
  // Its exit code also counts the inapplicable checks.
  const { stdout, stderr } = spawnSync(process.execPath, args, { encoding: 'utf8' })
  if (!stdout.includes('Total:')) throw new Error(`The suite did not run to its end:\n${stdout}${stderr}`)
  return readdirSync(outputDirectory).map((name) => ({
    scenario: name.replace(/^server-|-\d{4}-\d\d-\d\dT.*$/g, ''),
    checks: JSON.parse(readFileSync(join(outputDirectory, name, 'checks.json'), 'utf8')),
  }))
}

/** Prints the outcome, and returns whether all applicable checks passed. */
function printReport(revision, results) {
  const excludedByReason = {}
  const totals = { scenarios: 0, passed: 0, failed: 0 }
  function isApplicable(name) {
    const reason = getExclusionReason(name)
    if (reason) (excludedByReason[reason] ??= []).push(name)
    return !reason
  }

  console.log(`\n${revision}`)
  for (const { scenario, checks } of results.filter((result) => isApplicable(result.scenario))) {
    const applicableChecks = checks.filter(({ id }) => isApplicable(`${scenario}:${id}`))
    const passedCount = applicableChecks.filter(({ status }) => status === 'SUCCESS').length
    const failures = applicableChecks.filter(({ status }) => status === 'FAILURE' || status === 'WARNING')
    if (passedCount + failures.length === 0) continue
    console.log(`  ${failures.length > 0 ? '✗' : '✓'} ${scenario} (${passedCount} of ${passedCount + failures.length})`)
    for (const { id, errorMessage, description } of failures) console.log(`      ${id}: ${errorMessage ?? description}`)
    totals.scenarios++
    totals.passed += passedCount
    totals.failed += failures.length
  }
  for (const [reason, names] of Object.entries(excludedByReason))
    console.log(`  Left out, since Backchannel ${reason}: ${names.join(', ')}`)
  console.log(
    `${revision}: ${totals.passed} checks passed and ${totals.failed} failed, in ${totals.scenarios} scenarios`,
  )
  return totals.passed > 0 && totals.failed === 0
}

const dataDirectory = createDataDirectory()
const config = {
  port: null,
  agentChat: { port: null },
  plugins: { 'conformance-resources': resolvePath('resources.js') },
  mcpServers: { suite: { command: process.execPath, args: [resolvePath('tools.js')], prefix: '' } },
}
writeFileSync(join(dataDirectory, 'config.json'), JSON.stringify(config))
const service = await startService(dataDirectory)
try {
  let server
  do {
    await sleep(100)
    server = (await service.act('bridge.status')).servers[0]
    if (server.instances[0]?.problem) throw new Error(`tools.js did not start: ${server.instances[0].problem}`)
  } while (server.tools.length === 0)
  const { url, token } = await service.act('agent.connection')
  for (const revision of REVISIONS)
    if (!printReport(revision, runSuite(`${url}/${token}`, revision, join(dataDirectory, revision))))
      process.exitCode = 1
} finally {
  await service.stop()
}
