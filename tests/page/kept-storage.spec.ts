import { expect, test } from "../support/fixtures";
import { LessonPage } from "../support/lesson";

for (const isGranted of [false, true]) {
  test(`homework warns only if the browser will not keep it: granted is ${isGranted}`, async ({ app, page }) => {
    await page.addInitScript((answer) => {
      navigator.storage.persist = async () => Object.assign(window, { wasAsked: true }) && answer;
    }, isGranted);
    const lesson = new LessonPage(app);
    const warning = page.getByText("This browser may delete your saved work.");
    await lesson.open("lessons/homework-sales.md");
    await expect(warning).toHaveCount(0);
    await app.set("Your name", "김민지");
    await expect.poll(() => page.evaluate("!!window.wasAsked")).toBe(true);
    await expect(warning).toHaveCount(isGranted ? 0 : 1);
    if (!isGranted) expect((await lesson.download("Download a copy")).text).toContain("김민지");
  });
}
