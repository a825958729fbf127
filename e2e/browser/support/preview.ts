// What a person does on the preview page.

import type { Browser, BrowserContextOptions } from "playwright-core";

export async function openPreview(browser: Browser, url: string, options?: BrowserContextOptions) {
  // Playwright's own colour scheme would override the one that the page gives its frame.
  const look = { viewport: { width: 1440, height: 900 }, locale: "en-US", colorScheme: null };
  const page = await browser.newPage({ ...look, ...options });
  await page.goto(url);
  const iframe = page.locator("iframe:visible");
  const button = (name: string) => page.getByRole("button", { name, exact: true });
  const model = page.getByLabel("Text for the model");
  return {
    page,
    iframe,
    frame: iframe.contentFrame(),
    model,
    button,
    press: (name: string) => button(name).click(),
    call: () => button("Call tool").click(),
    choose: (tool: string) => page.locator(`.tools [value="${tool}"]`).click(),
    set: (name: string) => page.getByRole("radio", { name, exact: true }).check(),
    pick: (menu: string, value: string) => page.getByLabel(menu, { exact: true }).selectOption(value),
    modelReads: (text: string | RegExp) => model.getByText(text).first().waitFor(),
    alerts: (text: string | RegExp) => page.getByRole("alert").getByText(text).waitFor(),
    problems: () => page.getByRole("alert").innerText(),
    /** The entries of the log that have this text in their first line. */
    logged: (text: string | RegExp) => page.locator(".log summary", { hasText: text }),
  };
}
