// What to do about a file of this release that did not load.

/** A query for the next try. No cache has seen that address, so none can give a damaged copy again. */
export const again = (): string => `?again=${Date.now()}`;

/** Whether the host now has another release than the one that `file` belongs to. */
export async function isOutdated(file: string): Promise<boolean> {
  try {
    // This also replaces the browser's own copy of the page, which a reload would otherwise use again.
    const response = await fetch(location.href, { cache: "reload", signal: AbortSignal.timeout(3000) });
    const page = await response.text();
    return response.ok && page.includes("/glassloop.js") && !page.includes(`/${file.split("/").at(-2)}/`);
  } catch {
    return false;
  }
}
