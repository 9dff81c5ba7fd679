export { waitUntil, getTexts, type Act, type Call, type Clients, type Json, type TestChat } from './clients.ts'
// The name under which 0.1.0 exported it.
export { waitUntil as eventually } from './clients.ts'
export { createFakeClock, type FakeClock } from './fake-clock.ts'
export { startTestKernel, type TestKernel, type TestKernelOptions } from './kernel.ts'
export {
  createScriptedDriver,
  getPairingReference,
  createUnsentOutcome,
  type ScriptedDriver,
} from './scripted-driver.ts'
export { attachmentsContract } from './suites/attachments.ts'
export { automationContract } from './suites/automation.ts'
export { chatContract } from './suites/chat.ts'
export { driverContract, type DriverSubject } from './suites/driver.ts'
export { driverRegistryContract } from './suites/driver-registry.ts'
export { goalsContract } from './suites/goals.ts'
export { notificationsContract, type NotificationsSubject } from './suites/notifications.ts'
export { pairingContract } from './suites/pairing.ts'
export { retriesContract } from './suites/retries.ts'
export { rolloutContract } from './suites/rollout.ts'
export type { Contract, ContractCase } from './suites/suite.ts'
export type { ContractCoverage } from './suites/coverage.ts'
export { sessionAdapterContract, type SessionAdapterSubject } from './suites/session-adapter.ts'
export { createSessionHarness, type SessionHarness } from './suites/session-harness.ts'
export type { ModelScript, ModelStep } from './suites/session-script.ts'
