// Converts values to and from nullable JSON columns.

export const toJson = (value: unknown): string | null => (value === undefined ? null : JSON.stringify(value))
export const fromJson = <T>(column: string | null | undefined): T | undefined =>
  column ? JSON.parse(column) : undefined
