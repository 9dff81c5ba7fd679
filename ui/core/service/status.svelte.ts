import type { ServiceStatus } from '../../../plugins/contracts/index.ts'
import { syncSnapshot, type SnapshotSync } from './snapshot-sync.ts'
import { act } from './transport.svelte.ts'

class ServiceState {
  status = $state.raw<ServiceStatus>()

  /** Whether a running plugin provides `role`. True until the status has loaded, to avoid a layout shift. */
  mayProvide(role: string): boolean {
    return this.status?.plugins.some(({ provides, state }) => provides === role && state === 'running') ?? true
  }

  startSync(): SnapshotSync {
    const setStatus = (status: ServiceStatus): void => void (this.status = status)
    return syncSnapshot({
      event: 'service.changed',
      load: () => act('service.status', {}),
      onSnapshot: setStatus,
      onEvent: setStatus,
    })
  }
}

export const service = new ServiceState()
