/**
 * wgpu asks for every limit that it knows, and a browser refuses a device for one that it does not.
 * @param {{ limits: object }} adapter
 * @param {{ requiredLimits?: Record<string, number> }} descriptor
 */
export function withKnownLimits(adapter, descriptor) {
  const known = Object.entries(descriptor.requiredLimits ?? {}).filter(([name]) => name in adapter.limits);
  return { ...descriptor, requiredLimits: Object.fromEntries(known) };
}
