import type { Device } from '../contracts/index.ts'

/** The devices that were paired through `deviceId`, directly or indirectly. */
export const listPairedThrough = (devices: Device[], deviceId: string): Device[] =>
  devices
    .filter(({ pairedBy }) => pairedBy === deviceId)
    .flatMap((device) => [device, ...listPairedThrough(devices, device.id)])
