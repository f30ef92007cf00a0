"""A playground in a browser, used through its buttons and read from the page alone."""

import re

from playwright.sync_api import expect

SOME = re.compile(r"^[1-9]")


class View:
    def __init__(self, page, number=0):
        self.root = page.locator(".kl-playground").nth(number)
        self.notice = self.root.locator(".kl-notice")
        self.spans = self.root.locator(".kl-span")
        self.done = 0

    def button(self, name):
        return self.root.get_by_role("button", name=name, exact=True)

    def count(self, fate):
        return self.root.locator(f"[data-count={fate}]")

    def place(self, fate):
        return self.root.locator(f"[data-place={fate}]")

    def switch(self, key):
        return self.root.locator(f"[data-key='{key}']")

    def stands(self, key):
        return self.switch(key).get_by_role("button", pressed=True)

    def config(self, label):
        return self.root.locator(".kl-config").filter(has_text=re.compile(f"^{re.escape(label)}:"))

    def flowing(self):
        expect(self.count("delivered")).to_have_text(SOME)
        return self

    def set(self, key, value):
        self.switch(key).get_by_role("button", name=value, exact=True).click()

    def flip(self, key, value):
        self.set(key, value)
        self.acted()

    def press(self, name):
        self.button(name).click()
        self.acted()

    def acted(self):
        self.done += 1
        expect(self.root.locator(".kl-actions")).to_have_attribute("data-done", str(self.done))

    def finish(self):
        self.button("Finish and count").click()
        self.settled()

    def settled(self):
        expect(self.root.locator(".kl-status")).to_contain_text("settled after")
        expect(self.root.locator(".kl-caption")).to_contain_text("the counts are final")
