import { standInCoursePage } from "../support/course-page";
import { test as base, expect, started } from "../support/fixtures";
import { LessonPage } from "../support/lesson";

const test = base.extend<{ course: Awaited<ReturnType<typeof standInCoursePage>> }>({
  course: started(standInCoursePage),
});

const TALL = Array.from({ length: 40 }, (_, n) => `Paragraph ${n + 1}.`).join("\n\n");

test("Page Up enters a tall step at its end, and leaving gives the screen back", async ({ app, page }) => {
  const lesson = new LessonPage(app);
  await lesson.openText(`# Talk\n## Tall\n${TALL}\n## Short\nTwo.`, "&step=2");
  await app.press("Slides");
  await expect.poll(() => page.evaluate("!!document.fullscreenElement")).toBe(true);
  await page.keyboard.press("PageUp");
  await expect(page.getByText("Paragraph 40.")).toBeInViewport();
  await app.press("Leave the slides");
  await expect.poll(() => page.evaluate("!!document.fullscreenElement")).toBe(false);
});

test("a reload comes back to the slide, and to the move of the lab that was presented", async ({ app, page }) => {
  const lesson = new LessonPage(app);
  await lesson.openText('# Talk\n```lab hi\nprompt = "Hi."\n[[script]]\ntext = "Hello."\n```');
  await app.run();
  await app.press("Slides");
  await app.press("Present");
  await app.press("Forward →");
  await expect(page.locator(".turns [aria-current]")).toHaveText("Program");
  await page.reload();
  await expect(page.locator(".turns [aria-current]")).toHaveText("Program");
  await app.press("Leave");
  await expect(app.button("Leave the slides")).toBeVisible();
});

test("slides in a reveal.js deck give the keys back at either end", async ({ page, site, course }) => {
  site.files.set("talk.md", "# Talk\n## Only\nOne.");
  const iframe = `<iframe src="${site.url}?lesson=talk.md&embed&present" width="900" height="600"></iframe>`;
  course.html = `<link rel="stylesheet" href="/reveal.css"><div class="reveal"><div class="slides">
    <section>Before</section><section>${iframe}</section><section>After</section></div></div>
    <script src="/reveal.js"></script><script>Reveal.initialize({ transition: "none", hash: true })</script>`;
  await page.goto(`${course.url}/#/1`);
  for (const [key, slide] of [
    ["PageUp", 0],
    ["PageDown", 2],
  ] as const) {
    await page.evaluate("Reveal.slide(1)");
    await page.frameLocator("iframe").locator(".step > h2").click();
    await expect(async () => {
      await page.keyboard.press(key);
      expect(await page.evaluate("Reveal.getIndices().h")).toBe(slide);
    }).toPass({ intervals: [200], timeout: 15_000 });
  }
});

test("an embedded lesson asks Canvas for the room that its step needs", async ({ page, site, course }) => {
  site.files.set("talk.md", `# Talk\n## Tall\n${TALL}`);
  course.html = `<script>heard = []; onmessage = ({ data }) => heard.push(data)</script>
    <iframe src="${site.url}?lesson=talk.md&embed" width="1000" height="500"></iframe>`;
  await page.goto(course.url);
  await page.frameLocator("iframe").getByRole("button", { name: "Start" }).click();
  await expect.poll(() => page.evaluate("heard.at(-1)")).toEqual({ subject: "lti.frameResize", height: 800 });
});
