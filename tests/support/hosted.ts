import type { BrowserContext } from "@playwright/test";
import type { StandInModel } from "./model";

/** Has the stand-in answer in place of another origin. */
export function answerAs(context: BrowserContext, origin: string, model: StandInModel) {
  return context.route(`${origin}/**`, async (route) => {
    const url = route.request().url().replace(origin, model.origin);
    await route.fulfill({ response: await route.fetch({ url }) });
  });
}
